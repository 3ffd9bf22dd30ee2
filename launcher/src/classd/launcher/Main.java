package classd.launcher;

/** The command line. */
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        System.err.println("classd: this launcher cannot start applications yet");
        System.exit(1);
    }
}
