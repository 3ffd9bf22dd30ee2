package com.acme;

/** Shadows the class of the same name in shop.jar, because the sale loader is child-first. */
public final class MemberDiscount implements Discount {
    @Override
    public String label() {
        return "Members, 20% off";
    }

    @Override
    public long centsOff(long subtotal) {
        return subtotal * 20 / 100;
    }
}
