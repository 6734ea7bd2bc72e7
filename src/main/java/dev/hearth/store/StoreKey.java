package dev.hearth.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import com.google.crypto.tink.subtle.AesGcmHkdfStreaming;
import com.google.crypto.tink.subtle.Random;
import dev.hearth.common.StartFailure;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.Objects;
import org.apache.commons.io.input.ProxyInputStream;

/**
 * Encrypts values of any size. Each value's place (such as its kind and name) is authenticated with
 * it, so a value that is moved elsewhere does not decrypt.
 */
public final class StoreKey {
  private static final int BYTES = 32;
  private static final int LARGEST_FILE = 4096;
  private static final int SEGMENT = 16 << 10;

  private final AesGcmHkdfStreaming cipher;

  private StoreKey(String secret) {
    try {
      byte[] material = Hashing.sha256().hashString(secret, ISO_8859_1).asBytes();
      cipher = new AesGcmHkdfStreaming(material, "HmacSha256", BYTES, SEGMENT, 0);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * The key is the file's content without surrounding white space, which editors tend to change.
   */
  public static StoreKey read(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] content = in.readNBytes(LARGEST_FILE + 1);
      String secret = new String(content, ISO_8859_1).strip();
      if (content.length < BYTES || content.length > LARGEST_FILE || secret.length() < BYTES / 2) {
        throw new StartFailure(
            "The sessions' key in %s must have %d to %d bytes. `openssl rand -base64 32` makes one."
                .formatted(file, BYTES, LARGEST_FILE));
      }
      return new StoreKey(secret);
    }
  }

  public static void create(Path file) throws IOException {
    Path folder = Objects.requireNonNull(file.getParent());
    Path draft = Files.createTempFile(folder, "key", null); // Only its owner can read it.
    Files.writeString(draft, Base64.getEncoder().encodeToString(Random.randBytes(BYTES)) + "\n");
    sync(draft);
    Files.move(draft, file, ATOMIC_MOVE);
    sync(folder);
  }

  public OutputStream encrypt(OutputStream out, String... place) throws IOException {
    try {
      return cipher.newEncryptingStream(out, digest(place));
    } catch (GeneralSecurityException e) {
      throw new IOException(e);
    }
  }

  public byte[] encrypt(String text, String... place) throws IOException {
    ByteArrayOutputStream sealed = new ByteArrayOutputStream();
    try (OutputStream out = encrypt(sealed, place)) {
      out.write(text.getBytes(UTF_8));
    }
    return sealed.toByteArray();
  }

  /** The stream throws {@link DamagedRecord} rather than return a corrupted byte. */
  public InputStream decrypt(InputStream in, String... place) throws IOException {
    try {
      return new ProxyInputStream(cipher.newDecryptingStream(in, digest(place))) {
        @Override
        protected void handleIOException(IOException e) throws IOException {
          throw new DamagedRecord("a value cannot be decrypted", e);
        }
      };
    } catch (GeneralSecurityException e) {
      throw new IOException(e);
    }
  }

  private static void sync(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path)) {
      channel.force(true);
    }
  }

  private static byte[] digest(String... place) {
    Hasher hasher = Hashing.sha256().newHasher();
    for (String step : place) {
      byte[] bytes = String.valueOf(step).getBytes(UTF_8); // A damaged row can hold a null.
      hasher.putInt(bytes.length).putBytes(bytes);
    }
    return hasher.hash().asBytes();
  }
}
