package dev.hearth.queries;

/** The resources that a query's tasks and Python planning workers have used. */
public record Cost(long tasksDone, long taskMillis, long inputBytes, long pythonMillis) {
  static final Cost NOTHING = new Cost(0, 0, 0, 0);

  Cost plus(Cost other) {
    return new Cost(
        tasksDone + other.tasksDone,
        taskMillis + other.taskMillis,
        inputBytes + other.inputBytes,
        pythonMillis + other.pythonMillis);
  }
}
