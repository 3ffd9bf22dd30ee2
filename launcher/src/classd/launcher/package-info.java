/** The launcher's public names: its command, its builder, and the error that its loaders throw. */
package classd.launcher;
