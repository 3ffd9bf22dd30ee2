package com.acme;

/** A service: any jar can offer one in META-INF/services/com.acme.Discount. */
public interface Discount {
    String label();

    long centsOff(long subtotal);
}
