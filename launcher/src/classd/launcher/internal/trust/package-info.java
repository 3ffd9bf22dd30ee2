/** The keys that a user trusts, and whether one of them has signed a snapshot. */
package classd.launcher.internal.trust;
