/** Starts an application as the java command does, or writes the arguments for that command. */
package classd.launcher.internal.start;
