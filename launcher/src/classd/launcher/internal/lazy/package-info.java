/** Start-up packs, from which the loaders answer while their jars are still on the way. */
package classd.launcher.internal.lazy;
