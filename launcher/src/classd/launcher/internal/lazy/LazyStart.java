package classd.launcher.internal.lazy;

import classd.launcher.internal.snapshot.Description;
import classd.launcher.internal.start.Internals;
import classd.launcher.internal.start.Launch;
import classd.launcher.internal.start.MainMethod;
import classd.launcher.internal.start.Options;
import classd.launcher.internal.tree.EntryPoint;
import java.io.IOException;
import java.util.function.Function;
import java.util.jar.Attributes;
import java.util.jar.Manifest;

/** The start with --lazy: under loaders of the launcher's own, while the jars are on their way. */
public final class LazyStart {
    private LazyStart() {}

    /** Returns the method for this thread to call. */
    public static MainMethod prepare(Options options, Internals internals,
            Function<IOException, Error> errors) throws IOException {
        LazySnapshot snapshot = LazySnapshot.open(options.settings, errors);
        Description.Loader loader = snapshot.cached.loader;
        Manifest manifest = snapshot.sources.firstManifest();
        Attributes headers = manifest != null ? manifest.getMainAttributes() : new Attributes();
        String own = mainClassIn(headers, snapshot);
        String named = options.mainClass != null ? options.mainClass : loader.main;
        String name = named != null ? EntryPoint.binaryName(named) : own;
        if (name == null) {
            throw EntryPoint.noMainClass(loader);
        }
        if (name.equals(own)) {
            if (headers.getValue("Launcher-Agent-Class") != null) {
                throw new IOException("the main jar has a Launcher-Agent-Class, which needs the"
                        + " system class path; run it without --lazy and --record");
            }
            Launch.grantAccess(headers, internals);
        }
        if (options.record != null) {
            snapshot.recordTo(options.record);
        }
        MainMethod main = MainMethod.in(snapshot.loader, name, internals);
        Launch.identify(options.settings.address.namespace, snapshot.cached.description.id);
        Thread.currentThread().setContextClassLoader(snapshot.loader);
        snapshot.begin();
        return main;
    }

    private static String mainClassIn(Attributes headers, LazySnapshot snapshot) {
        String main = EntryPoint.binaryName(headers.getValue(Attributes.Name.MAIN_CLASS));
        String start = EntryPoint.binaryName(headers.getValue("Start-Class"));
        boolean yields = start != null && EntryPoint.mayYieldToStartClass(main)
                && (main == null || !snapshot.sources.firstHas(EntryPoint.entryName(main)));
        return yields ? start : main;
    }
}
