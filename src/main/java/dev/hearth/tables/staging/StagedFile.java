package dev.hearth.tables.staging;

import java.io.Serializable;

/**
 * A file that a task has written.
 *
 * @param stagedName its name in the staging folder
 * @param partition such as {@code year=2020/month=1}, or empty
 * @param name its name after the commit
 */
public record StagedFile(String stagedName, String partition, String name)
    implements Serializable {}
