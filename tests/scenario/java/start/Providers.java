package start;

import java.security.Provider;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;
import java.time.zone.ZoneRulesProvider;
import java.util.Collections;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.logging.Handler;
import java.util.logging.LogRecord;

/** The providers that need some code. The tests generate the others, and subclasses of the abstract ones here. */
public final class Providers {
    private Providers() {}

    public abstract static class Records extends Handler {
        @Override
        public void publish(LogRecord record) {
            System.out.print(record.getMessage() + " ");
        }

        @Override
        public void close() {}
    }

    public abstract static class Database implements Driver {
        @SuppressWarnings("this-escape")
        public Database() throws SQLException {
            DriverManager.registerDriver(this);
        }
    }

    public static final class Cryptography extends Provider {
        private static final long serialVersionUID = 1;

        public Cryptography() {
            super("Shop", 1, "the shop's");
        }
    }

    public static final class Zones extends ZoneRulesProvider {
        @Override
        protected Set<String> provideZoneIds() {
            return Collections.singleton("Shop/Floor");
        }

        @Override
        protected ZoneRules provideRules(String zone, boolean forCaching) {
            return ZoneRules.of(ZoneOffset.ofHours(5));
        }

        @Override
        protected NavigableMap<String, ZoneRules> provideVersions(String zone) {
            return new TreeMap<>();
        }
    }

    public static final class SystemLoader extends ClassLoader {
        public SystemLoader(ClassLoader parent) {
            super(parent);
        }
    }
}
