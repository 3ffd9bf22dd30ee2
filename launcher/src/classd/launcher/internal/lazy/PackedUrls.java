package classd.launcher.internal.lazy;

import classd.launcher.internal.embed.SourceUrls;
import java.io.IOException;
import java.net.URL;
import java.net.URLConnection;

/** A source's URLs that read from the start-up pack whatever it holds. */
final class PackedUrls extends SourceUrls {
    private final PackedJar jar;

    private PackedUrls(PackedJar jar) {
        super(jar.source.urls);
        this.jar = jar;
    }

    static URL of(PackedJar jar, PackIndex.Item item) {
        return new PackedUrls(jar).atOnce(item.realName());
    }

    @Override
    protected URLConnection openConnection(URL url) throws IOException {
        String name = entryName(url);
        PackIndex.Item item = name != null ? jar.exactly(name) : null;
        return item != null ? new PackedConnection(url, jar, item) : super.openConnection(url);
    }
}
