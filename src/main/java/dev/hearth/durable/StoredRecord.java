package dev.hearth.durable;

import dev.hearth.durable.store.Header;
import dev.hearth.durable.store.SessionStore;
import dev.hearth.durable.store.SessionStore.Place;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;

/** The entries that a session's record has now. Their values are read when they are asked for. */
record StoredRecord(SessionStore store, Header header, List<Place> places) {
  static StoredRecord read(SessionStore store, Header header) throws IOException {
    return new StoredRecord(store, header, store.list(header));
  }

  List<StoredEntry> entries(String kind) {
    return places.stream().filter(place -> place.kind().equals(kind)).map(this::entry).toList();
  }

  /** Reads the start of each value, so that no entry with a damaged kind or name is passed over. */
  void check() throws IOException {
    for (Place place : places) {
      try (InputStream in = store.open(header, place)) {
        var unused = in.read();
      }
    }
  }

  long bytes(String kind) {
    long bytes = 0;
    for (StoredEntry entry : entries(kind)) {
      try (InputStream in = entry.open()) {
        bytes += in.transferTo(OutputStream.nullOutputStream());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return bytes;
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
