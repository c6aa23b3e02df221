package dev.flagstone.tck;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;
import static org.junit.platform.engine.discovery.ClassNameFilter.includeClassNamePatterns;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectPackage;
import static org.junit.platform.launcher.EngineFilter.includeEngines;

import dev.flagstone.jcache.Server;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import javax.cache.Caching;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.Timeout;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherConfig;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.opentest4j.TestAbortedException;

/**
 * Runs the kit against servers, and reports each of its tests as one of its own. The kit takes its settings from system
 * properties, so each subclass needs a JVM to itself. Being classes, the modes can run side by side, which Surefire's
 * executions cannot.
 */
abstract class RemoteKit {
    final List<Server> servers = new ArrayList<>();

    abstract void startServers() throws IOException;

    @AfterEach
    void stopServers() {
        Caching.getCachingProvider().close();
        System.clearProperty("flagstone.servers");
        servers.forEach(Server::close);
    }

    @TestFactory
    @Timeout(value = 6, unit = TimeUnit.MINUTES)
    List<DynamicTest> theKitPasses() throws IOException {
        try {
            startServers();
        } catch (TestAbortedException missingProgram) {
            // Surefire would report nothing at all of a factory that is skipped.
            return List.of(dynamicTest("the kit", () -> {
                throw missingProgram;
            }));
        }
        System.setProperty(
                "flagstone.servers", servers.stream().map(Server::address).collect(joining(",")));

        List<DynamicTest> tests = new ArrayList<>();
        Tally tally = new Tally();
        LauncherFactory.create(LauncherConfig.builder()
                        .enableLauncherSessionListenerAutoRegistration(false)
                        .build())
                .execute(
                        LauncherDiscoveryRequestBuilder.request()
                                .selectors(selectPackage("org.jsr107.tck"), selectPackage("javax.cache"))
                                .filters(includeEngines("junit-vintage"), includeClassNamePatterns(".*Test"))
                                .build(),
                        tally,
                        new TestExecutionListener() {
                            @Override
                            public void executionFinished(TestIdentifier test, TestExecutionResult result) {
                                if (test.isTest() || result.getThrowable().isPresent()) {
                                    tests.add(replay(test, result));
                                }
                            }
                        });

        tests.add(dynamicTest("all of the kit ran", () -> tally.checkComplete(false)));
        for (Server server : servers) {
            // A manager that stores no entry leaves two items of its own.
            tests.add(dynamicTest(
                    "the kit stored its entries on " + server.address(),
                    () -> assertThat(server.ask("stats")).containsPattern("STAT curr_items [0-9]{2}")));
        }
        return tests;
    }

    private static DynamicTest replay(TestIdentifier test, TestExecutionResult result) {
        return dynamicTest(test.getLegacyReportingName(), () -> {
            if (result.getThrowable().isPresent()) {
                throw result.getThrowable().orElseThrow();
            }
        });
    }
}
