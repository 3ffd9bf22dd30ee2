package com.acme.sale;

import com.acme.Discount;

/** A second provider of the service, which only the sale loader sees. */
public final class Coupon implements Discount {
    @Override
    public String label() {
        return "Coupon";
    }

    @Override
    public long centsOff(long subtotal) {
        return Math.min(subtotal, 500);
    }
}
