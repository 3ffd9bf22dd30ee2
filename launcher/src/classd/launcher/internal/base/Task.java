package classd.launcher.internal.base;

import java.io.IOException;

/**
 * Work on a daemon thread of its own. An executor would do, but in a fresh JVM it takes longer to
 * start than most of these tasks take to run.
 */
public abstract class Task extends Thread {
    private Throwable failure; // Published by the end of the thread.

    @SuppressWarnings("this-escape") // The two setters only store a field of Thread.
    public Task(String name) {
        super("classd-" + name);
        setDaemon(true);
        setContextClassLoader(Task.class.getClassLoader());
    }

    protected abstract void work() throws IOException;

    @Override
    public final void run() {
        try {
            work();
        } catch (IOException | RuntimeException | Error e) {
            failure = e;
        }
    }

    /** Waits for the end, and throws what the work threw. An interrupt is kept for later. */
    public final void await() throws IOException {
        boolean interrupted = false;
        while (isAlive()) {
            try {
                join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            currentThread().interrupt();
        }
        if (failure instanceof IOException) {
            throw (IOException) failure;
        } else if (failure instanceof RuntimeException) {
            throw (RuntimeException) failure;
        } else if (failure != null) {
            throw (Error) failure;
        }
    }
}
