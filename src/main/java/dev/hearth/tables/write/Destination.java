package dev.hearth.tables.write;

import dev.hearth.commit.Commit;
import dev.hearth.tables.staging.StagedFile;
import java.io.IOException;
import java.util.List;

/** Where a {@link FileWrite} puts its files. */
sealed interface Destination permits ExistingFiles, NewTable {
  /** What a commit of these files must lock. */
  List<String> places(List<StagedFile> files);

  /**
   * False if the write's mode says to skip it. It throws if the write is refused. It is asked under
   * a lock, before the tasks run and again at the commit.
   */
  boolean wantsRows() throws IOException;

  /** Plans what the commit does to the files and to the catalog. */
  void plan(Commit commit, Publication publication) throws IOException;
}
