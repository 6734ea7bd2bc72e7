package dev.hearth.catalog.metastore;

import dev.hearth.commit.DurableFiles;
import dev.hearth.common.Threads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.apache.commons.io.FileUtils;
import org.apache.derby.jdbc.EmbeddedDriver;
import org.apache.hadoop.hive.conf.HiveConf.ConfVars;

/** The Derby database that holds the metastore, and the settings with which Hive reaches it. */
record DerbyDatabase(Path folder) {
  boolean exists() {
    return Files.exists(folder);
  }

  /** Derby boots while Hive loads. If it cannot, its own error says best why. */
  <T> T bootDuring(Callable<T> loadingHive) throws Exception {
    if (!exists()) {
      create();
    }
    FutureTask<Boolean> booted =
        new FutureTask<>(
            () -> {
              connect(folder, "");
              return true;
            });
    Threads.start("hearth-metastore-boot", booted);
    try {
      return loadingHive.call();
    } finally {
      booted.get();
    }
  }

  void shutDown() {
    shutDown(folder);
  }

  /** These beat a hive-site.xml, which may describe another metastore. */
  Map<String, String> hiveSettings() {
    Map<String, String> settings = new HashMap<>();
    for (ConfVars setting : ConfVars.values()) {
      if (setting.varname.startsWith("javax.jdo.") || setting.varname.startsWith("datanucleus.")) {
        settings.put(setting.varname, setting.getDefaultValue());
      }
    }
    settings.put("hive.metastore.uris", "");
    settings.put("hive.metastore.rawstore.impl", RecordStore.class.getName());
    settings.put("javax.jdo.option.ConnectionURL", "jdbc:derby:" + folder);
    settings.put("datanucleus.connectionPoolingType", "None");
    // This adds whatever is missing, so a crash in the middle of it does no harm.
    settings.put("datanucleus.schema.autoCreateAll", "true");
    // What an embedded database has refused once, it refuses again.
    settings.put("hive.hmshandler.retry.attempts", "1");
    settings.put("hive.hmshandler.retry.interval", "0ms");
    // These only cost time.
    settings.put("hive.stats.autogather", "false");
    settings.put("datanucleus.metadata.supportORM", "false");
    settings.put("datanucleus.metadata.xml.validate", "false");
    return settings;
  }

  /** Under another name, since Derby can neither open nor replace a half-made database. */
  private void create() throws IOException, SQLException {
    Path draft = Path.of(folder + ".new");
    FileUtils.deleteDirectory(draft.toFile());
    connect(draft, ";create=true");
    shutDown(draft);
    Files.move(draft, folder, StandardCopyOption.ATOMIC_MOVE);
    DurableFiles.sync(folder.resolve(".."));
  }

  private static void shutDown(Path database) {
    try {
      connect(database, ";shutdown=true");
    } catch (SQLException expected) {
      // Derby reports success with an error, too.
    }
  }

  private static void connect(Path database, String attributes) throws SQLException {
    new EmbeddedDriver().connect("jdbc:derby:" + database + attributes, new Properties()).close();
  }
}
