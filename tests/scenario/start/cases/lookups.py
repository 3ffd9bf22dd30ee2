"""What the JDK looks up by the system loader, and what it reads only once, so that a client must not ask first."""

from support.classfile import subclass

from .case import AGENT, ASK, Case, agent, app, library

# The providers leave their methods out, so this error shows that the JDK has called one.
CALLED = "AbstractMethodError"


def service(interface, provider):
    return {f"META-INF/services/{interface}": provider}


def extending(parent, name, /, **strings):
    return {**subclass(name, parent, **strings), **service(parent, name)}


def implementing(interface, name, /, **strings):
    return {**subclass(name, implements=[interface], **strings), **service(interface, name)}


def with_providers(name, rows, **more):
    """Each row is the entries that a provider needs, a question, and its answer."""
    entries = {key: data for row in rows for key, data in row[0].items()}
    return Case(name, {"app.jar": app(Class_Path="providers.jar"), "providers.jar": library("providers", entries)},
                answers={question: answer for _, question, answer in rows}, every_origin=True, **more)


SERVICES = [
    (extending("java.nio.charset.spi.CharsetProvider", "p.Charsets"),
     "java.nio.charset.Charset.forName('x-shop')", CALLED),
    (extending("java.nio.file.spi.FileSystemProvider", "p.Files", getScheme="shop"),
     "containing(java.nio.file.spi.FileSystemProvider.installedProviders(), 'p.Files')", "p.Files"),
    (extending("java.nio.file.spi.FileTypeDetector", "p.Types"),
     "java.nio.file.Files.probeContentType(java.nio.file.Paths.get('a.shop'))", CALLED),
    (extending("java.nio.channels.spi.SelectorProvider", "p.Selectors"),
     "java.nio.channels.spi.SelectorProvider.provider()", "p.Selectors"),
    (extending("java.nio.channels.spi.AsynchronousChannelProvider", "p.Channels"),
     "java.nio.channels.spi.AsynchronousChannelProvider.provider()", "p.Channels"),
    (implementing("java.net.ContentHandlerFactory", "p.Contents"),
     "new java.net.URL('file:/proc/self/status').getContent()", {9: CALLED}),
    (extending("java.net.spi.URLStreamHandlerProvider", "p.Protocols"),
     "new java.net.URL('shop:cart')", {9: CALLED}),
    ({}, "new java.net.URL('http://127.0.0.1/')", {9: CALLED}),
    ({}, "new java.net.URL('https://127.0.0.1/')", {9: CALLED}),
    (extending("java.net.spi.InetAddressResolverProvider", "p.Resolver"),
     "java.net.InetAddress.getByName('localhost')", {18: CALLED}),
    (extending("com.sun.net.httpserver.spi.HttpServerProvider", "p.Servers"),
     "com.sun.net.httpserver.spi.HttpServerProvider.provider()", "p.Servers"),
    (extending("java.lang.System$LoggerFinder", "p.Loggers"),
     "System$LoggerFinder.getLoggerFinder()", {9: "p.Loggers"}),
    (implementing("java.util.prefs.PreferencesFactory", "p.Preferences"),
     "java.util.prefs.Preferences.userRoot()", CALLED),
    (service("java.time.zone.ZoneRulesProvider", "start.Providers$Zones"),
     "java.time.ZoneId.of('Shop/Floor').getRules().getOffset(java.time.Instant.EPOCH)", "+05:00"),
    (implementing("java.util.spi.ToolProvider", "p.Tool", name="shop"),
     "java.util.spi.ToolProvider.findFirst('shop').get()", {9: "p.Tool"}),
    ({}, "java.util.spi.ToolProvider.findFirst('jar').isPresent()", {9: "true"}),
    ({}, "Objects.nonNull(javax.tools.ToolProvider.getSystemJavaCompiler())", "true"),
    ({}, "java.util.random.RandomGenerator.getDefault().getClass().getSimpleName()", {17: "L32X64MixRandom"}),
    ({**subclass("p.Driver", "start.Providers$Database"), **service("java.sql.Driver", "p.Driver")},
     "onCommonPool('java.sql.DriverManager.getDrivers()')", "p.Driver"),
    (implementing("javax.sql.rowset.RowSetFactory", "p.Rows"),
     "javax.sql.rowset.RowSetProvider.newFactory()", "p.Rows"),
    (extending("java.rmi.server.RMIClassLoaderSpi", "p.Remote"),
     "java.rmi.server.RMIClassLoader.getClassAnnotation(String.class)", CALLED),
    (extending("javax.xml.parsers.DocumentBuilderFactory", "p.Documents"),
     "onCommonPool('javax.xml.parsers.DocumentBuilderFactory.newInstance()')", "p.Documents"),
    (implementing("org.xml.sax.XMLReader", "p.Reader") | service("org.xml.sax.driver", "p.Reader"),
     "onCommonPool('org.xml.sax.helpers.XMLReaderFactory.createXMLReader()')", "p.Reader"),
    (extending("javax.xml.stream.XMLInputFactory", "p.Inputs"),
     "onCommonPool('javax.xml.stream.XMLInputFactory.newFactory()')", "p.Inputs"),
    (implementing("javax.script.ScriptEngineFactory", "p.Scripts", getEngineName="shop"),
     "containing(new javax.script.ScriptEngineManager().getEngineFactories(), 'p.Scripts')", "p.Scripts"),
    (subclass("p.Names", implements=["javax.naming.spi.InitialContextFactory"])
     | {"jndi.properties": "java.naming.factory.initial=p.Names"}, "new javax.naming.InitialContext()", CALLED),
    (implementing("java.lang.Runnable", "p.Job"), "ServiceLoader.load(Runnable.class, null)", "p.Job"),
    ({}, "java.beans.Beans.instantiate(null, 'p.Job')", "p.Job"),
    ({}, "new java.awt.datatransfer.DataFlavor('application/x-shop;class=p.Job').getRepresentationClass()",
     "class p.Job"),
    ({}, "java.lang.invoke.MethodType.fromMethodDescriptorString('()Lp/Job;', null)", "()Job"),
    (implementing("java.util.spi.ResourceBundleControlProvider", "p.Bundles"),
     "ResourceBundle.getBundle('words')", {9: CALLED}),
]

# The user's options, or the files that those name, give the names of these classes.
NAMED = [
    (subclass("p.Manager", "java.util.logging.LogManager"),
     "java.util.logging.LogManager.getLogManager()", "p.Manager"),
    (subclass("p.Out", "start.Providers$Records"),
     "java.util.logging.Logger.getLogger('shop').info('sold')", "sold null"),
    ({}, "new java.util.logging.MemoryHandler().getLevel()", "ALL"),
    ({"words.properties": "sold=verkocht"},
     "java.util.logging.Logger.getLogger('till', 'words').getResourceBundle().getString('sold')", "verkocht"),
    (subclass("p.Channels", implements=["java.util.concurrent.ThreadFactory"]),
     "java.nio.channels.AsynchronousSocketChannel.open()", CALLED),
    (subclass("p.Logins", "javax.security.auth.login.Configuration"),
     "javax.security.auth.login.Configuration.getConfiguration()", "p.Logins"),
    (subclass("p.shop.Handler", "java.net.URLStreamHandler"), "new java.net.URL('shop:cart').getPath()", "cart"),
    (subclass("p.Threads", implements=["java.util.concurrent.ForkJoinPool$ForkJoinWorkerThreadFactory"]),
     "java.util.concurrent.ForkJoinPool.commonPool().getFactory()", "p.Threads"),
    (subclass("p.Handler", implements=["java.lang.Thread$UncaughtExceptionHandler"]),
     "java.util.concurrent.ForkJoinPool.commonPool().getUncaughtExceptionHandler()", "p.Handler"),
    (subclass("p.Beans", "javax.management.MBeanServerBuilder"),
     "javax.management.MBeanServerFactory.newMBeanServer().instantiate('p.Threads')", "p.Threads"),
    ({}, "java.security.Security.getProvider('Shop').getInfo()", "the shop's"),
    (subclass("p.Sockets", "javax.net.ssl.SSLServerSocketFactory"),
     "javax.net.ssl.SSLServerSocketFactory.getDefault()", "p.Sockets"),
    (subclass("p.Filters", implements=["java.util.function.BinaryOperator"]),
     "java.io.ObjectInputFilter$Config.getSerialFilterFactory()", {17: "p.Filters"}),
    (extending("java.util.spi.CurrencyNameProvider", "p.Currencies"),
     "Currency.getInstance('EUR').getSymbol(Locale.FRANCE)", {9: CALLED}),
]
NAMING = ("-Djava.util.logging.manager=p.Manager -Djava.util.logging.config.file=logging.properties "
          "-Djava.protocol.handler.pkgs=p -Djava.util.concurrent.ForkJoinPool.common.threadFactory=p.Threads "
          "-Djava.util.concurrent.ForkJoinPool.common.exceptionHandler=p.Handler -Djdk.serialFilterFactory=p.Filters "
          "-Djavax.management.builder.initial=p.Beans -Djava.security.properties=more.security "
          "-Djava.locale.providers=SPI,CLDR -Djava.nio.channels.DefaultThreadPool.threadFactory=p.Channels")
NAMING_FILES = {"logging.properties": "handlers=p.Out\njava.util.logging.MemoryHandler.target=p.Out\n",
                "more.security": "security.provider.7=start.Providers$Cryptography\n"
                                 "ssl.ServerSocketFactory.provider=p.Sockets\nlogin.configuration.provider=p.Logins\n"}

SETTINGS = {"java.util.logging.manager": "p.Manager", "java.net.preferIPv4Stack": "true", "user.timezone": "Asia/Tokyo",
            "java.util.concurrent.ForkJoinPool.common.parallelism": "7", "jdk.net.hosts.file": "hosts",
            "java.security.properties": "more.security", "jdk.tls.client.protocols": "TLSv1.2"}
SET_BY_MAIN = [
    *(({}, f"set('{key}', '{value}')", value) for key, value in SETTINGS.items()),
    NAMED[0],
    ({}, "java.nio.channels.DatagramChannel.open(java.net.StandardProtocolFamily.INET6)",
     "UnsupportedOperationException"),
    ({}, "TimeZone.getDefault().getID()", "Asia/Tokyo"),
    ({}, "java.util.concurrent.ForkJoinPool.getCommonPoolParallelism()", "7"),
    ({}, "java.net.InetAddress.getByName('localhost').getHostAddress()", {9: "127.0.0.9"}),
    ({}, "java.security.Security.getProperty('shop')", "open"),
    ({}, "javax.net.ssl.SSLSocketFactory.getDefault().createSocket().getEnabledProtocols()", "TLSv1.2"),
    (subclass("p.Factory", implements=["java.net.URLStreamHandlerFactory"]),
     "java.net.URL.setURLStreamHandlerFactory(new p.Factory())", "null"),
]

SYSTEM_LOADER = {
    "same(loader(), ClassLoader.getSystemClassLoader())": "true",
    "same(loader(), Thread.currentThread().getContextClassLoader())": "true",
    "loader().getName()": {9: "app"},
    "Thread.currentThread().getName()": "main",
    "Thread.currentThread().isDaemon()": "false",
    "threads()": "main",
    "Thread.getDefaultUncaughtExceptionHandler()": "null",
    "same(loader(), onCommonPool('Thread.currentThread().getContextClassLoader()'))": "true",
    "same(loader(), ModuleLayer.boot().findLoader('jdk.compiler'))": {9: "true"},
    "text(ClassLoader.getSystemResourceAsStream('who'))": "app",
    "Collections.list(loader().getResources('who')).size()": "2",
    "ClassLoader.getSystemResource('classd/launcher/Main.class')": "null",
    "header('Main-Class')": ASK,
    "child('a.Own.MARK')": "a",
    "System.getProperty('classd.namespace')": "shop",
    "System.getProperty('classd.snapshot')": "{id}",
    "containing(System.getProperties().keySet(), 'classd')": "classd.namespace classd.snapshot",
}
IDENTITY = "-Dclassd.namespace=shop -Dclassd.snapshot={id}"
CLASS_PATH = "names(System.getProperty('java.class.path'))"
MANAGED_CLASS_PATH = "names(java.lang.management.ManagementFactory.getRuntimeMXBean().getClassPath())"
COMMAND = "System.getProperty('sun.java.command').replaceAll('^[^ ]*/| .*', '')"

CASES = [
    Case("the_application_is_on_the_system_class_path_as_under_jar",
         {"app.jar": app(Class_Path="a.jar"), "a.jar": library("a")}, f"{IDENTITY} -jar app.jar",
         answers={**SYSTEM_LOADER, CLASS_PATH: "app.jar", MANAGED_CLASS_PATH: "app.jar", COMMAND: "app.jar"}),
    Case("the_application_is_on_the_system_class_path_as_under_cp",
         {"app.jar": app(), "a.jar": library("a", subclass("javax.sql.Extra"))},
         f"{IDENTITY} -cp app.jar:a.jar {ASK}", "app.jar a.jar",
         answers={**SYSTEM_LOADER, CLASS_PATH: "app.jar a.jar", MANAGED_CLASS_PATH: "app.jar a.jar", COMMAND: ASK,
                  "Arrays.toString(loader().getURLs()).replaceAll('file:[^,]*/', '')": {8: "[app.jar, a.jar]", 9: None},
                  "new javax.sql.Extra()": {8: "javax.sql.Extra", 9: "ClassNotFoundException"}}),
    Case("the_users_agent_shares_its_classes_with_the_application", {"app.jar": app()},
         options="-javaagent:agent.jar=mine -ea", inputs={"agent.jar": agent({"who": "agent"})},
         answers={f"{AGENT}.STARTS": "premain(mine)", f"{AGENT}.sawMain": "true", "every('who')": "app agent",
                  f"{ASK}.class.desiredAssertionStatus()": "true"}),
    Case("the_users_agent_is_one_copy_although_the_application_has_its_class_too",
         {"app.jar": app(), "agent.jar": agent()}, f"-cp app.jar:agent.jar {ASK}", "app.jar agent.jar",
         options="-javaagent:mine.jar", inputs={"mine.jar": agent()}, answers={f"{AGENT}.STARTS": "premain(null)"}),
    with_providers("the_jdk_finds_the_applications_services", SERVICES),
    with_providers("the_jdk_finds_the_classes_that_options_name", NAMED, options=NAMING, inputs=NAMING_FILES),
    with_providers("main_is_in_time_to_configure_the_jdk", SET_BY_MAIN,
                   inputs={"hosts": "127.0.0.9 localhost\n", "more.security": "shop=open\n"}),
]
