/** What a snapshot's description says, and the order of search that follows from it. */
package classd.launcher.internal.snapshot;
