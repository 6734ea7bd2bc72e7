package dev.hearth.durable;

import dev.hearth.durable.store.Header;
import dev.hearth.durable.store.SessionStore;
import dev.hearth.durable.store.SessionStore.Place;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** The entries of one session's record. Their values are read on demand. */
record StoredRecord(SessionStore store, Header header, List<Place> places) {
  static StoredRecord read(SessionStore store, Header header) throws IOException {
    return new StoredRecord(store, header, store.list(header));
  }

  List<StoredEntry> entries(String kind) {
    return places.stream().filter(place -> place.kind().equals(kind)).map(this::entry).toList();
  }

  /**
   * Decrypts the start of each value, which authenticates its kind and name. Otherwise an entry
   * with a corrupted kind would be skipped silently.
   */
  void check() throws IOException {
    for (Place place : places) {
      try (InputStream in = store.open(header, place)) {
        var unused = in.read();
      }
    }
  }

  private StoredEntry entry(Place place) {
    return new Entry(store, header, place);
  }

  private record Entry(SessionStore store, Header header, Place place) implements StoredEntry {
    @Override
    public String name() {
      return place.name();
    }

    @Override
    public InputStream open() throws IOException {
      return store.open(header, place);
    }
  }
}
