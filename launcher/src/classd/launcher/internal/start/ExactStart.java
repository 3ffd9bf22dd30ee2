package classd.launcher.internal.start;

import classd.launcher.internal.base.Log;
import classd.launcher.internal.tree.Plan;
import java.io.IOException;
import java.util.Collections;
import java.util.List;

/** The usual start: from a whole tree, on the system class path of this JVM or of a new one. */
public final class ExactStart {
    private ExactStart() {}

    /** Returns the method for this thread to call, or runs a child JVM and exits as it does. */
    public static MainMethod prepare(Options options, Internals internals) throws IOException {
        HelperProcess helper = null;
        SystemLoader system = null;
        String lack = null;
        try {
            helper = HelperProcess.startWithoutTrace(internals);
            system = new SystemLoader(internals);
        } catch (ReflectiveOperationException | RuntimeException e) {
            lack = Log.reason(e);
            helper = helper != null ? helper : HelperProcess.start();
        }
        helper.prepare(options, system == null);
        Plan plan = helper.plan;
        String namespace = options.settings.address.namespace;

        if (system != null && !plan.needsNewJvm) {
            if (options.settings.verbose) {
                Log.say("running " + plan.mainClass + " in this JVM, from " + plan.folder);
            }
            helper.takeOverSoon();
            Launch.identify(namespace, helper.snapshot);
            return Launch.here(plan, options.arguments, system, internals);
        }

        List<String> command = JavaCommand.words(plan, namespace, helper.snapshot,
                UserOptions.forChild(internals, !plan.modulePath.isEmpty()));
        command.add(0, JavaCommand.java());
        if (!plan.needsNewJvm) {
            Log.say("this JVM's class path cannot be replaced (" + lack
                    + "); starting a second JVM");
        }
        if (options.settings.verbose) {
            Log.say("running " + JavaCommand.describe(command));
        }
        Collections.addAll(command, options.arguments);
        helper.takeOver();
        ChildJvm.run(command);
        throw new IOException("a signal came before the application's start");
    }
}
