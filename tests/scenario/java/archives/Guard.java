/** Installs a security manager. */
public final class Guard {
    private Guard() {}

    @SuppressWarnings("removal")
    public static void install() {
        System.setSecurityManager(new SecurityManager());
    }
}
