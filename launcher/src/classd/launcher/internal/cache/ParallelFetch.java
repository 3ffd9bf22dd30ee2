package classd.launcher.internal.cache;

import classd.launcher.internal.base.Task;
import classd.launcher.internal.http.Remote;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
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
        List<CachedJar> bySize = new ArrayList<>(jars);
        Collections.sort(bySize, new LargestFirst());
        Queue<CachedJar> queue = new ArrayDeque<>(bySize);
        List<Task> tasks = new ArrayList<>();
        while (tasks.size() < Math.min(CONNECTIONS, jars.size())) {
            Task task = new ParallelFetch(queue, remote);
            task.start();
            tasks.add(task);
        }
        // All of them end first, so that none leaves a draft behind.
        IOException failure = null;
        for (Task task : tasks) {
            try {
                task.await();
            } catch (IOException e) {
                failure = failure != null ? failure : e;
            }
        }
        if (failure != null) {
            throw failure;
        }
    }

    /** So that no long download begins last. */
    private static final class LargestFirst implements Comparator<CachedJar> {
        @Override
        public int compare(CachedJar one, CachedJar other) {
            return Long.compare(other.description.size, one.description.size);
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
