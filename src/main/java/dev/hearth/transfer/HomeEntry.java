package dev.hearth.transfer;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.hearth.commit.DurableFiles;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.io.output.CloseShieldOutputStream;

/** A file or a folder in a home, to read. */
public record HomeEntry(Path path, BasicFileAttributes attributes) {
  /** A listing is held in the heap, and so is the index of an archive. */
  private static final int MAX_CHILDREN = 100_000;

  private static final Pattern UNFINISHED =
      Pattern.compile(Pattern.quote(DurableFiles.HIDDEN) + "[0-9a-f-]{36}");

  static HomeEntry at(Path path) throws IOException {
    return new HomeEntry(
        path, Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS));
  }

  public String name() {
    return path.getFileName().toString();
  }

  public boolean isFolder() {
    return attributes.isDirectory();
  }

  boolean isPlain() {
    return isFolder() || attributes.isRegularFile();
  }

  /** The channel keeps this content if an upload replaces the file. */
  public FileChannel open() throws IOException {
    return FileChannel.open(path, NOFOLLOW_LINKS);
  }

  /** By name. Leaves out links, special files, Hadoop's checksums and unfinished writes. */
  public List<HomeEntry> children() throws IOException {
    List<HomeEntry> children = new ArrayList<>();
    try (DirectoryStream<Path> paths = Files.newDirectoryStream(path)) {
      for (Path child : paths) {
        addIfShown(child, children);
        if (children.size() > MAX_CHILDREN) {
          throw FileNames.invalid("has a folder of over " + MAX_CHILDREN + " entries");
        }
      }
    }
    children.sort(Comparator.comparing(HomeEntry::path));
    return children;
  }

  private static void addIfShown(Path path, List<HomeEntry> entries) throws IOException {
    try {
      HomeEntry entry = at(path);
      if (entry.isPlain()
          && !UNFINISHED.matcher(entry.name()).matches()
          && !Checksums.isOne(path)) {
        entries.add(entry);
      }
    } catch (NoSuchFileException e) {
      // It has just been deleted.
    }
  }

  /** Fails if a listed file is deleted meanwhile, since half of a result would pass for all. */
  public void zipTo(OutputStream out) throws IOException {
    // Not closed after a failure, which would end it as a valid archive.
    ZipOutputStream zip = new ZipOutputStream(CloseShieldOutputStream.wrap(out));
    // The processors are the queries', and most results are compressed already.
    zip.setLevel(Deflater.NO_COMPRESSION);
    addChildren("", zip, new AtomicInteger());
    zip.close();
  }

  private void addChildren(String prefix, ZipOutputStream zip, AtomicInteger added)
      throws IOException {
    for (HomeEntry child : children()) {
      if (added.incrementAndGet() > MAX_CHILDREN) {
        throw FileNames.invalid("holds over " + MAX_CHILDREN + " entries in all");
      }
      ZipEntry entry = new ZipEntry(prefix + child.name() + (child.isFolder() ? "/" : ""));
      zip.putNextEntry(entry.setLastModifiedTime(child.attributes().lastModifiedTime()));
      if (child.isFolder()) {
        child.addChildren(entry.getName(), zip, added);
      } else {
        try (var content = Files.newInputStream(child.path(), NOFOLLOW_LINKS)) {
          content.transferTo(zip);
        }
      }
    }
  }
}
