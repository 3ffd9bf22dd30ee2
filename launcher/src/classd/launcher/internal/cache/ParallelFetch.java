package classd.launcher.internal.cache;

import classd.launcher.internal.base.Task;
import classd.launcher.internal.http.Remote;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/** One of the threads that fetch a list of jars. After a failure, none takes another. */
final class ParallelFetch extends Task {
    private static final int CONNECTIONS = 6;

    private final Queue<CachedJar> queue; // Guarded by itself.
    private final Remote remote;

    private ParallelFetch(Queue<CachedJar> queue, Remote remote) {
        super("fetch");
        this.queue = queue;
        this.remote = remote;
    }

    static void run(List<CachedJar> jars, Remote remote) throws IOException {
        Queue<CachedJar> queue = new ArrayDeque<>(jars);
        List<Task> tasks = new ArrayList<>();
        while (tasks.size() < Math.min(CONNECTIONS, jars.size())) {
            Task task = new ParallelFetch(queue, remote);
            task.start();
            tasks.add(task);
        }
        for (Task task : tasks) {
            task.await();
        }
    }

    @Override
    protected void work() throws IOException {
        try {
            for (CachedJar jar; (jar = next()) != null; ) {
                jar.ensure(remote);
            }
        } finally {
            synchronized (queue) {
                queue.clear();
            }
        }
    }

    private CachedJar next() {
        synchronized (queue) {
            return queue.poll();
        }
    }
}
