package com.acme.money;

import java.util.Locale;

/** The shared library: it sits in the ext loader, so every loader below sees the same class. */
public final class Money {
    private Money() {}

    public static String format(long cents) {
        return String.format(Locale.ROOT, "%s$%d.%02d", cents < 0 ? "-" : "", Math.abs(cents / 100),
                Math.abs(cents % 100));
    }
}
