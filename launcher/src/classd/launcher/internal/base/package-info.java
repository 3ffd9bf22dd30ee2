/** What every other package may use: streams, digests, JSON, threads and messages. */
package classd.launcher.internal.base;
