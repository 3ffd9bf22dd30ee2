/** Brings a snapshot's jars to disk, checked and within a limit, and keeps the last good one. */
package classd.launcher.internal.cache;
