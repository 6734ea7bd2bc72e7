package dev.hearth.arrow.udf;

import dev.hearth.arrow.codec.ColumnDecoder;
import dev.hearth.arrow.codec.ColumnEncoder;
import dev.hearth.arrow.column.Chunk;
import dev.hearth.arrow.column.Column;
import dev.hearth.arrow.column.Layout;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.SparkEnv;
import org.apache.spark.serializer.SerializerManager;
import org.apache.spark.storage.BlockId;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Chunks in Spark's scratch folder, written once and read once. Spark's settings for the
 * compression and encryption of spills apply.
 */
final class SpillFile implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SpillFile.class);

  private final SerializerManager streams = SparkEnv.get().serializerManager();
  private final ColumnDecoder decoder = new ColumnDecoder();
  private final BlockId block;
  private final Path path;
  private @Nullable DataInputStream in;
  private int unread;

  SpillFile() {
    var created = SparkEnv.get().blockManager().diskBlockManager().createTempLocalBlock();
    block = created._1();
    path = created._2().toPath();
  }

  /** Returns the size of the file. */
  long write(List<Chunk> chunks) throws IOException {
    try (OutputStream file = new BufferedOutputStream(Files.newOutputStream(path));
        DataOutputStream out = new DataOutputStream(streams.wrapStream(block, file))) {
      for (Chunk chunk : chunks) {
        out.writeInt(chunk.rows());
        for (Column column : chunk.columns()) {
          byte[] encoded = ColumnEncoder.encode(column, false);
          out.writeInt(encoded.length);
          out.write(encoded);
        }
      }
    }
    unread = chunks.size();
    return Files.size(path);
  }

  Chunk read(List<Layout> layouts) throws IOException {
    if (in == null) {
      InputStream file = new BufferedInputStream(Files.newInputStream(path));
      in = new DataInputStream(streams.wrapStream(block, file));
    }
    int rows = in.readInt();
    List<Column> columns = new ArrayList<>();
    for (Layout layout : layouts) {
      byte[] encoded = new byte[in.readInt()];
      in.readFully(encoded);
      columns.add(decoder.decode(layout, encoded));
    }
    unread--;
    return new Chunk(rows, columns);
  }

  boolean isExhausted() {
    return unread == 0;
  }

  /** Deletes the file. */
  @Override
  public void close() {
    try (InputStream unused = in) {
      Files.deleteIfExists(path);
    } catch (IOException e) {
      LOG.warn("Could not delete the spill file {}", path, e);
    }
  }
}
