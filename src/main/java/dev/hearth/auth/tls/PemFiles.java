package dev.hearth.auth.tls;

import dev.hearth.common.StartFailure;
import io.quarkus.tls.runtime.KeyStoreAndKeyCertOptions;
import io.quarkus.tls.runtime.KeyStoreProvider;
import io.smallrye.common.annotation.Identifier;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.impl.KeyStoreHelper;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.KeyStore.PrivateKeyEntry;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives Quarkus's TLS registry the certificate and its key. The registry's own PEM settings would
 * take a new certificate beside the old key, and do not say why a reload failed.
 */
@Singleton
@Identifier(Tls.NAME)
public class PemFiles implements KeyStoreProvider {
  private static final Logger LOG = LoggerFactory.getLogger(PemFiles.class);
  private static final int DNS_NAME = 2;

  /** A file as it was at one moment. It has no contents if it could not be read. */
  private record PemFile(Path path, Optional<Buffer> contents) {
    static PemFile read(Path path) {
      try {
        return new PemFile(path, Optional.of(Buffer.buffer(Files.readAllBytes(path))));
      } catch (IOException e) {
        return new PemFile(path, Optional.empty());
      }
    }
  }

  private final TlsConfig config;
  private List<PemFile> lastRead = List.of();

  PemFiles(TlsConfig config) {
    if (config.certificate().isPresent() != config.key().isPresent()) {
      throw new StartFailure(
          "TLS needs both hearth.tls.certificate and hearth.tls.key. Set the other one too.");
    }
    this.config = config;
  }

  /**
   * Returns null if TLS is off or the files are unchanged, since loading a key store at every
   * handshake would be slow. A failure stops the start. At a reload, the registry keeps the old
   * certificate.
   */
  @Override
  public synchronized @Nullable KeyStoreAndKeyCertOptions getKeyStore(Vertx vertx) {
    List<PemFile> before = lastRead;
    lastRead =
        Stream.concat(config.certificate().stream(), config.key().stream())
            .map(PemFile::read)
            .toList();
    try {
      return lastRead.equals(before) ? null : load(lastRead.get(0), lastRead.get(1));
    } catch (StartFailure e) {
      if (!before.isEmpty()) {
        LOG.warn("Still serving the old certificate. {}", e.getMessage());
      }
      throw e;
    }
  }

  /** The first host name, other than a wildcard, that the files serve, if they can be read. */
  public static Optional<String> hostName(Path certificate, Path key) {
    try {
      KeyStore store = load(PemFile.read(certificate), PemFile.read(key)).keyStore;
      var leaf = (X509Certificate) pairIn(store).getCertificate();
      return Stream.ofNullable(leaf.getSubjectAlternativeNames())
          .flatMap(names -> names.stream())
          .filter(name -> name.get(0).equals(DNS_NAME) && !name.get(1).toString().startsWith("*"))
          .map(name -> name.get(1).toString())
          .findFirst();
    } catch (StartFailure | GeneralSecurityException e) {
      return Optional.empty();
    }
  }

  private static KeyStoreAndKeyCertOptions load(PemFile certificate, PemFile key) {
    Function<String, StartFailure> failure =
        problem ->
            new StartFailure(
                "%s and %s cannot serve TLS: %s. Check hearth.tls.certificate and hearth.tls.key."
                    .formatted(certificate.path(), key.path(), problem));
    Function<PemFile, Buffer> contents =
        file ->
            file.contents()
                .orElseThrow(() -> failure.apply(file.path() + " is missing or cannot be read"));
    var pem =
        new PemKeyCertOptions()
            .setCertValue(contents.apply(certificate))
            .setKeyValue(contents.apply(key));
    try {
      // The Vertx argument is needed only to resolve paths, and these are contents.
      KeyStore store = pem.loadKeyStore(null);
      if (belongTogether(pairIn(store))) {
        return new KeyStoreAndKeyCertOptions(store, pem);
      }
    } catch (Exception e) {
      throw failure.apply(
          "they are not a PEM certificate and the unencrypted PEM key that belongs to it");
    }
    throw failure.apply("the key does not belong to the certificate");
  }

  static PrivateKeyEntry pairIn(KeyStore store) {
    var password = new KeyStore.PasswordProtection(KeyStoreHelper.DUMMY_PASSWORD.toCharArray());
    try {
      return (PrivateKeyEntry) store.getEntry(store.aliases().nextElement(), password);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Whether the key matches the certificate. Half-way through a renewal, only one file is new. */
  private static boolean belongTogether(PrivateKeyEntry pair) throws GeneralSecurityException {
    boolean elliptic = pair.getPrivateKey().getAlgorithm().equals("EC");
    Signature signature = Signature.getInstance(elliptic ? "SHA256withECDSA" : "SHA256withRSA");
    signature.initSign(pair.getPrivateKey());
    byte[] signed = signature.sign();
    signature.initVerify(pair.getCertificate().getPublicKey());
    return signature.verify(signed);
  }
}
