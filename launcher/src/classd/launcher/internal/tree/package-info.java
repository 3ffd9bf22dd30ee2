/** Lays a snapshot's jars out as java will run them, as client/start does for classd run. */
package classd.launcher.internal.tree;
