package dev.hearth.admin.limits;

import com.google.common.collect.ImmutableList;
import dev.hearth.admin.AdminException;
import dev.hearth.common.InvalidFieldException;
import dev.hearth.common.JsonBinding;
import dev.hearth.common.StateFile;
import dev.hearth.engine.ServerConfig;
import dev.hearth.variables.CurrentLimits;
import dev.hearth.variables.Limits;
import io.quarkus.runtime.Startup;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.interceptor.Interceptor;
import jakarta.validation.Validator;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/**
 * The configured limits, and on top of them those that an operator has changed. Only the changed
 * ones are stored, so the others keep following the settings.
 */
@Singleton
@Startup(Interceptor.Priority.LIBRARY_BEFORE)
final class LimitsStore {
  private final Validator validator;
  private final Consumer<Limits> enforce;
  private final StateFile file;
  private final Limits configured;
  private LimitsChange changed;

  @Inject
  LimitsStore(LimitsConfig config, ServerConfig server, Validator validator, CurrentLimits limits) {
    this(config, server.dataDir(), validator, limits::set);
  }

  /** Hands {@code enforce} the limits in force, now and after each change. */
  LimitsStore(LimitsConfig config, Path dataDir, Validator validator, Consumer<Limits> enforce) {
    this.validator = validator;
    this.enforce = enforce;
    this.file = new StateFile(dataDir, "limits.json", "go back to the configured limits");
    this.configured = configuredLimits(config);
    this.changed = file.read(LimitsChange.class, this::valid).orElseGet(LimitsChange::new);
    enforce.accept(changed.applyTo(configured));
  }

  Limits configured() {
    return configured;
  }

  synchronized Limits inForce() {
    return changed.applyTo(configured);
  }

  /** The names of the limits that were changed. */
  synchronized List<String> overridden() {
    return ImmutableList.copyOf(JsonBinding.tree(changed).fieldNames());
  }

  /** The limits that a change would put in force. */
  Limits preview(LimitsChange change) {
    return valid(change).applyTo(inForce());
  }

  synchronized Limits change(LimitsChange change) {
    return replace(changed.then(valid(change)));
  }

  synchronized Limits reset() {
    return replace(new LimitsChange());
  }

  // Writes the file first, so that limits which a caller has seen in force survive a crash.
  private Limits replace(LimitsChange next) {
    try {
      if (JsonBinding.tree(next).isEmpty()) {
        file.delete();
      } else {
        file.write(next);
      }
    } catch (IOException e) {
      throw AdminException.notStored("limits", e);
    }
    changed = next;
    Limits limits = inForce();
    enforce.accept(limits);
    return limits;
  }

  private Limits configuredLimits(LimitsConfig config) {
    LimitsChange all =
        LimitsChange.of(
            config.maxVariables().orElse(null),
            config.maxNameLength().orElse(null),
            config.maxTotalSizeBytes().orElse(null));
    try {
      return valid(all).applyTo(Limits.DEFAULTS);
    } catch (InvalidFieldException e) {
      throw e.asSettingOf("hearth.limits");
    }
  }

  private LimitsChange valid(LimitsChange change) {
    validator.validate(change).stream()
        .min(Comparator.comparing(violation -> violation.getPropertyPath().toString()))
        .ifPresent(
            violation -> {
              throw new InvalidFieldException(
                  violation.getPropertyPath().toString(), violation.getMessage());
            });
    return change;
  }
}
