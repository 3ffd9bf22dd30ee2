import classd.launcher.Classd;
import java.io.IOException;
import java.net.URLClassLoader;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.List;

/** An Inspector that gets its loaders from the launcher's public API. */
public final class Embedder extends Inspector {
    public static void main(String[] args) throws IOException {
        new Embedder().converse();
    }

    @Override
    void answer(String[] question, List<Object> fields) throws Exception {
        switch (question[0]) {
            case "open":
                Thread.currentThread().setContextClassLoader(open(question));
                fields.add("opened");
                break;
            case "close":
                ((URLClassLoader) loader()).close();
                fields.add("closed");
                break;
            default:
                super.answer(question, fields);
        }
    }

    /** open URL CACHE [token|mirror|timeout|retries|lazy|fresh VALUE]... */
    private static URLClassLoader open(String[] question) throws IOException {
        Classd classd = Classd.at(question[1]).cache(Paths.get(question[2]));
        for (int i = 3; i < question.length; i += 2) {
            String value = question[i + 1];
            switch (question[i]) {
                case "token":
                    classd = classd.token(value);
                    break;
                case "mirror":
                    classd = classd.mirror(value);
                    break;
                case "timeout":
                    classd = classd.timeout(Duration.ofMillis(Long.parseLong(value)));
                    break;
                case "retries":
                    classd = classd.retries(Integer.parseInt(value));
                    break;
                case "lazy":
                    classd = Boolean.parseBoolean(value) ? classd.lazy() : classd;
                    break;
                case "fresh":
                    classd = Boolean.parseBoolean(value) ? classd.fresh() : classd;
                    break;
                default:
                    throw new AssertionError("unknown setting " + question[i]);
            }
        }
        return classd.open();
    }
}
