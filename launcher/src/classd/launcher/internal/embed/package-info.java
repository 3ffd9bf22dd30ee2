/** Class loaders of the launcher's own, over cached jars. */
package classd.launcher.internal.embed;
