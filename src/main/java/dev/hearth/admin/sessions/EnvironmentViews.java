package dev.hearth.admin.sessions;

import dev.hearth.admin.sessions.EnvironmentView.Problem;
import dev.hearth.admin.sessions.EnvironmentView.Variable;
import dev.hearth.common.StartFailure;
import dev.hearth.session.SessionState;
import dev.hearth.session.snapshot.SnapshotRegistry;
import dev.hearth.variables.Limits;
import dev.hearth.variables.Variables;
import io.quarkus.runtime.Startup;
import jakarta.inject.Singleton;
import jakarta.interceptor.Interceptor;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/**
 * Builds the admin API's view of a session's variables. Only this class puts a value in an answer.
 */
@Singleton
@Startup(Interceptor.Priority.LIBRARY_BEFORE)
final class EnvironmentViews {
  private final Fingerprints fingerprints;
  private final SnapshotRegistry snapshots;
  private final Predicate<String> visible;

  EnvironmentViews(Fingerprints fingerprints, SnapshotRegistry snapshots, AdminConfig config) {
    this.snapshots = snapshots;
    this.fingerprints = fingerprints;
    this.visible = config.visibleNames().map(EnvironmentViews::compile).orElse(name -> false);
  }

  EnvironmentView view(SessionState state, Limits limits) {
    Variables environment = state.environment();
    List<Problem> problems = Problem.of(environment, limits);
    return new EnvironmentView(
        variables(environment.variables().entrySet(), environment.secrets()),
        environment.totalSizeBytes(),
        problems.isEmpty(),
        problems,
        variables(RetainedValues.of(state, snapshots), Map.of()));
  }

  private List<Variable> variables(
      Collection<Map.Entry<String, String>> entries, Map<String, String> secrets) {
    return entries.stream()
        .map(entry -> variable(entry.getKey(), entry.getValue(), secrets.get(entry.getKey())))
        .toList();
  }

  private Variable variable(String name, String value, @Nullable String secret) {
    return new Variable(
        name,
        Variables.sizeBytes(name, value),
        secret == null ? fingerprints.of(value) : "",
        secret == null && visible.test(name) ? value : null,
        secret);
  }

  private static Predicate<String> compile(String regex) {
    try {
      return Pattern.compile(regex).asMatchPredicate();
    } catch (PatternSyntaxException e) {
      throw new StartFailure(
          "hearth.admin.visible-names is not a regular expression (%s). Write one like TZ|APP_.*"
              .formatted(e.getDescription()));
    }
  }
}
