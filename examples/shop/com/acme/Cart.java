package com.acme;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** The lines of a receipt, in cents. */
public final class Cart {
    private final Map<String, Long> lines = new LinkedHashMap<>();

    public void add(String label, long cents) {
        lines.merge(label, cents, Long::sum);
    }

    public Map<String, Long> lines() {
        return Collections.unmodifiableMap(lines);
    }

    public long total() {
        return lines.values().stream().mapToLong(Long::longValue).sum();
    }
}
