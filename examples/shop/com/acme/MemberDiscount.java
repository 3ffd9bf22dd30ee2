package com.acme;

/** The everyday rate. The sale loader shadows this class. */
public final class MemberDiscount implements Discount {
    @Override
    public String label() {
        return "Members, 5% off";
    }

    @Override
    public long centsOff(long subtotal) {
        return subtotal * 5 / 100;
    }
}
