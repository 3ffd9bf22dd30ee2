"""What a version has besides its class path: options, agents and modules."""

from support.archives import jar
from support.classfile import classes, module_info, subclass

from .case import AGENT, ASK, Case, agent, app, library, programs
from .layout import DECOY, UNREACHED, WHO, loaders

JOB = "java.lang.Runnable"
JOBS = "ServiceLoader.load(Runnable.class)"
HEAP = "containing(java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments(), '-Xmx')"
SHOP = jar({**programs(), **module_info("shop", requires=["jobs"], uses=[JOB], main=ASK)})
PROVIDER = jar({**subclass("p.Job", implements=[JOB]), **module_info("jobs", provides={JOB: "p.Job"})})

OPTIONS = [
    Case("the_snapshots_options_reach_the_jvm", {"app.jar": app()},
         "-Xmx48m '-Dgreeting=good day' -Dempty= -ea -jar app.jar",
         "--jvm-option -Xmx48m --jvm-option '-Dgreeting=good day' --jvm-option -Dempty= --jvm-option -ea app.jar",
         options="-Dmine=too",
         answers={HEAP: "-Xmx48m", "System.getProperty('greeting')": "good day", "System.getProperty('empty')": "",
                  f"{ASK}.class.desiredAssertionStatus()": "true", "System.getProperty('mine')": "too"}),
    Case("the_users_options_beat_the_snapshots", {"app.jar": app()}, "-jar app.jar",
         "--jvm-option -Dcolour=red --jvm-option -ea app.jar", options="-Dcolour=blue -da", argfile=False,
         answers={"System.getProperty('colour')": "blue", f"{ASK}.class.desiredAssertionStatus()": "false"}),
    Case("an_option_may_be_published_as_two_words", {"app.jar": app()},
         "--add-opens java.base/java.util=ALL-UNNAMED -jar app.jar",
         "--jvm-option '--add-opens java.base/java.util=ALL-UNNAMED' app.jar",
         since=17, answers={"granted('isOpen')": "java.util"}),
    Case("an_option_may_name_a_class_that_the_jvm_needs_before_main", {"app.jar": app()},
         "-Xshare:off -Djava.system.class.loader=start.Providers$SystemLoader -jar app.jar",
         "--jvm-option -Xshare:off --jvm-option -Djava.system.class.loader=start.Providers$SystemLoader app.jar",
         answers={"ClassLoader.getSystemClassLoader()": "start.Providers$SystemLoader"},
         no_archive="-Xshare rules"),
    Case("an_option_may_name_a_security_manager_of_the_application",
         {"app.jar": app(subclass("p.Guard", "java.lang.SecurityManager"))},
         "-Djava.security.manager=p.Guard -jar app.jar", "--jvm-option -Djava.security.manager=p.Guard app.jar",
         until=23, answers={"System.getSecurityManager()": "p.Guard",
                            "System.getProperty('user.home')": "AccessControlException"},
         no_archive="security.manager rules"),
    Case("an_option_that_the_jvm_does_not_know_stops_the_start", {"app.jar": app()},
         "-XX:+NoSuchOption -jar app.jar", "--jvm-option -XX:+NoSuchOption app.jar",
         refused="NoSuchOption"),
    Case("options_and_agents_add_up_from_the_bootstrap_loader_down",
         {"app.jar": app(), "one.jar": agent(), "two.jar": agent({"two": ""}),
          "classd.json": loaders(ext={"jvm_options": ["-Da=ext", "-Db=ext"], "agents": ["one.jar=ext"]},
                                 app={"path": "app.jar", "jvm_options": ["-Db=app"], "agents": ["two.jar=app"]},
                                 other={"jvm_options": ["-Da=other"]})},
         "-Da=ext -Db=ext -Db=app -javaagent:one.jar=ext -javaagent:two.jar=app -jar app.jar", "--config classd.json",
         answers={"System.getProperty('a')": "ext", "System.getProperty('b')": "app",
                  f"{AGENT}.STARTS": "premain(ext) premain(app)"}),
]

AGENTS = [
    Case("the_snapshots_agent_starts_with_its_options_and_its_own_jars",
         {"app.jar": app(),
          "spy/agent.jar": agent({"who": "agent"}, Class_Path="lib/a.jar", Boot_Class_Path="boot.jar"),
          "spy/lib/a.jar": library("a"), "spy/boot.jar": jar(classes("boot", "boot.Helper"))},
         "'-javaagent:spy/agent.jar=a=1,b=two words' -jar app.jar", "--agent 'spy/agent.jar=a=1,b=two words' app.jar",
         answers={f"{AGENT}.STARTS": "premain(a=1,b=two words)", f"{AGENT}.sawMain": "true",
                  f"jar({AGENT}.class).getName()": "agent.jar", "a.Own.MARK": "a", WHO: "app agent a",
                  "boot.Helper.class.getClassLoader()": "null",
                  "names(System.getProperty('java.class.path'))": {8: "app.jar agent.jar", 9: "app.jar"}},
         no_archive="refuses its own archive.*mismatch"),
    Case("an_absolute_boot_class_path_gives_the_published_jar_and_not_this_machines",
         {"app.jar": app(), "agent.jar": lambda at: agent(Boot_Class_Path=f"{at}/boot.jar"),
          "boot.jar": jar(classes("boot", "boot.Helper"))},
         "-javaagent:agent.jar -jar app.jar", "--agent agent.jar app.jar",
         decoys={"boot.jar": library("decoy", classes("decoy", "boot.Helper"))},
         answers={"boot.Helper.MARK": "boot", "boot.Helper.class.getClassLoader()": "null", **UNREACHED},
         no_archive="refuses its own archive.*mismatch"),
    Case("an_agent_reaches_no_file_that_was_not_published",
         {"app.jar": app(), "agent.jar": lambda at: agent(Class_Path=f"{at}/1.jar", Boot_Class_Path=f"{at}/2.jar")},
         "-javaagent:agent.jar -jar app.jar", "--agent agent.jar app.jar", decoys={"1.jar": DECOY, "2.jar": DECOY},
         answers={f"{AGENT}.STARTS": "premain(null)", **UNREACHED}),
]

MODULES = [
    Case("a_module_finds_the_service_that_another_provides", {"mods/shop.jar": SHOP, "mods/jobs.jar": PROVIDER},
         "-p mods -m shop", "--module-path mods --module shop", since=9,
         answers={JOBS: "p.Job", "module().getName()": "shop", "p.Job.class.getModule().getName()": "jobs",
                  "new p.Job()": "IllegalAccessException", "System.getProperty('jdk.module.main')": "shop",
                  "System.getProperty('jdk.module.main.class')": ASK,
                  "System.getProperty('java.class.path')": "", "loader().getResource('note')": "null"},
         inputs={"note": "in the working directory"}),
    Case("a_module_may_have_a_named_class_automatic_modules_and_a_class_path",
         {"shop.jar": jar({**programs(), **module_info("shop", requires=["price.list"])}),
          "price-list-1.2.jar": jar(classes("prices", "prices.Own")), "a.jar": library("a")},
         f"-p shop.jar:price-list-1.2.jar -cp a.jar -m shop/{ASK}",
         f"--module-path shop.jar:price-list-1.2.jar --module shop/{ASK} a.jar", since=9,
         answers={"prices.Own.class.getModule().getDescriptor().toNameAndVersion()": "price.list@1.2",
                  "a.Own.class.getModule().isNamed()": "false"}),
    Case("a_class_path_application_sees_the_whole_module_path", {"app.jar": app(), "jobs.jar": PROVIDER},
         "-p jobs.jar --add-modules ALL-MODULE-PATH -jar app.jar", "--module-path jobs.jar app.jar", since=9,
         answers={JOBS: "p.Job", "module().isNamed()": "false"}),
    Case("the_flag_starts_another_class_of_a_module", {"shop.jar": SHOP, "jobs.jar": PROVIDER},
         "-p shop.jar:jobs.jar --add-modules shop start.Mains$Plain", "--module-path shop.jar:jobs.jar --module shop",
         flags="--main start.Mains$Plain", since=9, prints=["plain "]),
    Case("a_modular_jar_on_the_class_path_is_an_ordinary_one", {"app.jar": app(), "jobs.jar": PROVIDER},
         f"-cp app.jar:jobs.jar {ASK}", "app.jar jobs.jar", answers={JOBS: "", "new p.Job()": "p.Job"}),
    Case("java_8_refuses_a_module", {"shop.jar": SHOP, "jobs.jar": PROVIDER}, "-p shop.jar:jobs.jar -m shop",
         "--module-path shop.jar:jobs.jar --module shop", until=8, refused="(?i)-p|module|Java 9"),
]

CASES = OPTIONS + AGENTS + MODULES
