import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Finds jars by URL.getPath(), as much real code does. Apart, so that Inspector needs no jar. */
final class PathCutter {
    private PathCutter() {}

    static List<URI> jarsWith(ClassLoader loader, String resource) throws IOException, URISyntaxException {
        List<URI> jars = new ArrayList<>();
        for (URL url : Collections.list(loader.getResources(resource))) {
            jars.add(new URI(url.getPath().split("!/")[0]));
        }
        return jars;
    }

    static URI fileOf(URL url) throws URISyntaxException {
        return new URI("file:" + url.getPath());
    }

    /** A class of its own, since it makes the launcher wait for every jar. */
    static final class CodeSources {
        private CodeSources() {}

        static URL of(Class<?> type) {
            return type.getProtectionDomain().getCodeSource().getLocation();
        }
    }
}
