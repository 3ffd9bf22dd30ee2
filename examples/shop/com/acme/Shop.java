package com.acme;

import com.acme.money.Money;
import java.util.ServiceLoader;

/** Prints a receipt with every discount that the context class loader can see. */
public final class Shop {
    private Shop() {}

    public static void main(String[] args) {
        Cart cart = new Cart();
        cart.add("Coffee beans", 1400);
        cart.add("Grinder", 4600);

        long subtotal = cart.total();
        for (Discount discount : ServiceLoader.load(Discount.class)) {
            cart.add(discount.label(), -discount.centsOff(subtotal));
        }

        cart.lines().forEach(Shop::print);
        print("Total", cart.total());
    }

    private static void print(String label, long cents) {
        System.out.printf("%-18s%9s%n", label, Money.format(cents));
    }
}
