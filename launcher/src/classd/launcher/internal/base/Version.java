package classd.launcher.internal.base;

/** The project's version. The build fills it in, and javac copies it to where it is used. */
public final class Version {
    public static final String NUMBER = "@PROJECT_VERSION@";

    private Version() {}
}
