package dev.hearth.durable.parts;

import com.google.common.hash.Hashing;
import dev.hearth.access.ConfinedUser;
import dev.hearth.durable.Part;
import dev.hearth.durable.PartKind;
import dev.hearth.durable.StoredEntry;
import dev.hearth.session.Session;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.SparkContext;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;
import scala.jdk.javaapi.OptionConverters;

/**
 * The URLs and folders of ADD FILE and ADD ARCHIVE. Hearth has no copy of their content, so Spark
 * fetches them again.
 */
@Singleton
final class AddedUrlsPart implements Part<AddedUrlsPart.Added> {
  record Added(String url, boolean archive) {}

  @Override
  public PartKind kind() {
    return PartKind.ADDED_URL;
  }

  /** Entries are named by a hash, because names are not encrypted and a URL can hold a password. */
  @Override
  public Map<String, Added> entries(Session session) {
    Map<String, Added> entries = new HashMap<>();
    for (boolean archive : new boolean[] {false, true}) {
      for (String url : urls(session, archive)) {
        String name = Hashing.sha256().hashUnencodedChars(archive + url).toString();
        entries.put(name, new Added(url, archive));
      }
    }
    return entries;
  }

  @Override
  public void encode(Session session, String name, Added entry, OutputStream out)
      throws IOException {
    StoredJson.write(entry, out);
  }

  @Override
  public void restore(Session session, List<StoredEntry> stored) throws IOException {
    SparkContext context = session.holder().session().sparkContext();
    for (StoredEntry entry : stored) {
      Added added = StoredJson.read(entry, Added.class);
      if (ConfinedUser.of(session.holder().session()).isPresent()) {
        Losses.tellOnce(session, "the added file " + added.url(), Losses.NEEDS_TRUST);
        continue;
      }
      try {
        if (added.archive()) {
          context.addArchive(added.url());
        } else {
          context.addFile(added.url(), true);
        }
      } catch (Exception e) {
        urls(session, added.archive()).remove(added.url());
        Losses.tellOnce(session, "the added file " + added.url(), "Add it again.");
      }
    }
  }

  @Override
  public void undo(Session session, String name, @Nullable Added written) {
    Added refused = entries(session).get(name);
    if (refused != null && written == null) {
      urls(session, refused.archive()).remove(refused.url());
    }
  }

  /** Spark's own set of the session's URLs, so a removal takes effect there. */
  private static Set<String> urls(Session session, boolean archives) {
    SparkContext context = session.holder().session().sparkContext();
    var bySession = archives ? context.addedArchives() : context.addedFiles();
    return OptionConverters.toJava(bySession.get(session.holder().serverSessionId()))
        .map(urls -> CollectionConverters.asJava(urls).keySet())
        .orElseGet(HashSet::new);
  }
}
