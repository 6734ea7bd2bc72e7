package dev.hearth.common;

import java.util.List;

/** Every error condition that Hearth raises on the Connect port. Their names are public. */
public enum ErrorCondition {
  PYTHON_WORKER_ENV_TOO_MANY_VARIABLES("INVALID_SPARK_CONFIG.", "42616"),
  RESERVED_PYTHON_WORKER_ENV_VAR_NAME("INVALID_SPARK_CONFIG.", "42616"),
  INVALID_PYTHON_WORKER_ENV_VAR_NAME("INVALID_SPARK_CONFIG.", "42616"),
  INVALID_PYTHON_WORKER_ENV_VAR_VALUE("INVALID_SPARK_CONFIG.", "42616"),
  PYTHON_WORKER_ENV_TOO_LARGE("INVALID_SPARK_CONFIG.", "42616"),
  PYTHON_WORKER_ENV_SET_TWICE("INVALID_SPARK_CONFIG.", "42616"),
  SECRET_NOT_FOUND("42704"),
  SECRET_UNREADABLE("58030"),

  INVALID_PYTHON_PACKAGES("INVALID_SPARK_CONFIG.", "42616"),
  PYTHON_ENVIRONMENT_UNAVAILABLE("58000"),

  INSUFFICIENT_PERMISSIONS("42501"),
  INVALID_GRANT("0LP01"),
  RIGHTS_NOT_STORED("58030"),
  QUOTA_EXCEEDED("53400"),
  INSUFFICIENT_MEMORY("53200"),
  PLAN_TOO_DEEP("54001"),

  STATE_LOST("SERVER_RESTARTED.", "55000"),
  QUERY_ENDED("SERVER_RESTARTED.", "57P01"),
  OUTCOME_UNKNOWN("SERVER_RESTARTED.", "40003"),
  SESSION_NOT_RESTORED("SERVER_RESTARTED.", "58030"),
  SESSION_NOT_STORED("58030"),

  TABLE_CHANGED("40001"),
  TABLE_BUSY("55P03"),
  WRITE_WOULD_LOSE_ROWS("0A000"),
  STORAGE_NOT_SHARED("58030"),
  COMMIT_UNFINISHED("58030"),
  PARTITION_LOCATION_UNSURE("55000"),
  METASTORE_FAILED("58030"),
  INVALID_KEPT_STREAM("42616"),

  // These are Spark's own. Clients act on them, so Hearth raises them too, with its own text.
  SESSION_CHANGED("INVALID_HANDLE.", "HY000"),
  SESSION_CLOSED("INVALID_HANDLE.", "HY000"),
  STREAM_FAILED("XXKST"),
  OPERATION_CANCELED("HY008");

  /** Why a session's variables are refused. Where several apply, the first one is reported. */
  public static final List<ErrorCondition> OF_VARIABLES =
      List.of(
          PYTHON_WORKER_ENV_TOO_MANY_VARIABLES,
          RESERVED_PYTHON_WORKER_ENV_VAR_NAME,
          INVALID_PYTHON_WORKER_ENV_VAR_NAME,
          INVALID_PYTHON_WORKER_ENV_VAR_VALUE,
          PYTHON_WORKER_ENV_TOO_LARGE,
          PYTHON_WORKER_ENV_SET_TWICE,
          SECRET_NOT_FOUND,
          SECRET_UNREADABLE);

  private final String prefix;
  private final String sqlState;

  ErrorCondition(String sqlState) {
    this("", sqlState);
  }

  ErrorCondition(String prefix, String sqlState) {
    this.prefix = prefix;
    this.sqlState = sqlState;
  }

  /** The name that clients get from {@code getCondition()}. */
  public String qualifiedName() {
    return prefix + name();
  }

  public String sqlState() {
    return sqlState;
  }

  /** Puts the text into the form of Spark's own messages. */
  public String message(String text) {
    return "[%s] %s SQLSTATE: %s".formatted(qualifiedName(), text, sqlState);
  }
}
