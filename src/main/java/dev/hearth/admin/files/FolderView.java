package dev.hearth.admin.files;

import dev.hearth.transfer.HomeEntry;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.media.Schema;

/** What a folder holds, by name. */
@Schema(name = "Folder")
public record FolderView(List<Item> files) {
  /** A file, or a folder, whose size is 0. */
  @Schema(name = "File")
  public record Item(String name, long sizeBytes, boolean folder, Instant modifyTime) {
    static Item of(HomeEntry entry) {
      return new Item(
          entry.name(),
          entry.isFolder() ? 0 : entry.attributes().size(),
          entry.isFolder(),
          entry.attributes().lastModifiedTime().toInstant().truncatedTo(ChronoUnit.MILLIS));
    }
  }
}
