package dev.hearth.python.env;

import java.io.Serializable;

/** The driver's environments, which also tell executors what to install. */
public interface DriverEnvironments extends PythonEnvironments {
  /** Never waits for a build. */
  Serializable answer(EnvironmentMessage message);
}
