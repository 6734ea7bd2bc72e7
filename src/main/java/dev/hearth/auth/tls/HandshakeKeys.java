package dev.hearth.auth.tls;

import com.google.common.cache.CacheBuilder;
import dev.hearth.common.FileWatch;
import io.quarkus.tls.TlsConfiguration;
import java.net.Socket;
import java.security.KeyStore.PrivateKeyEntry;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedKeyManager;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A key manager that serves the latest certificate in Quarkus's TLS registry. A handshake asks for
 * an alias, a key and a chain in three calls, so each certificate gets its own alias. gRPC's
 * AdvancedTlsX509KeyManager uses one alias, and mixes two certificates if a renewal comes in
 * between.
 */
final class HandshakeKeys extends X509ExtendedKeyManager {
  private static final Logger LOG = LoggerFactory.getLogger(HandshakeKeys.class);

  private final TlsConfiguration registered;
  private final FileWatch files;
  private final Map<String, PrivateKeyEntry> byAlias =
      CacheBuilder.newBuilder().maximumSize(2).<String, PrivateKeyEntry>build().asMap();
  private PrivateKeyEntry newest;

  HandshakeKeys(TlsConfiguration registered, FileWatch files) {
    this.registered = registered;
    this.files = files;
    this.newest = PemFiles.pairIn(registered.getKeyStore());
  }

  /**
   * Reloads at each handshake, since the registry's timer would serve the old certificate for a
   * while.
   */
  @Override
  public synchronized @Nullable String chooseEngineServerAlias(
      String keyType, Principal[] issuers, @Nullable SSLEngine engine) {
    if (files.mayHaveChanged() && registered.reload()) {
      newest = PemFiles.pairIn(registered.getKeyStore());
    }
    String alias = String.valueOf(Arrays.hashCode(newest.getCertificateChain()));
    if (byAlias.put(alias, newest) == null) {
      Instant end = ((X509Certificate) newest.getCertificate()).getNotAfter().toInstant();
      LOG.info("Serving a certificate that is valid until {}.", end);
    }
    return newest.getPrivateKey().getAlgorithm().equals(keyType) ? alias : null;
  }

  @Override
  public X509Certificate @Nullable [] getCertificateChain(String alias) {
    PrivateKeyEntry pair = byAlias.get(alias);
    return pair == null ? null : (X509Certificate[]) pair.getCertificateChain();
  }

  @Override
  public @Nullable PrivateKey getPrivateKey(String alias) {
    PrivateKeyEntry pair = byAlias.get(alias);
    return pair == null ? null : pair.getPrivateKey();
  }

  @Override
  public @Nullable String chooseServerAlias(String keyType, Principal[] issuers, Socket socket) {
    return chooseEngineServerAlias(keyType, issuers, null);
  }

  @Override
  public String[] getServerAliases(String keyType, Principal[] issuers) {
    return byAlias.keySet().toArray(String[]::new);
  }

  @Override
  public @Nullable String chooseClientAlias(String[] keyTypes, Principal[] issuers, Socket socket) {
    return null;
  }

  @Override
  public String @Nullable [] getClientAliases(String keyType, Principal[] issuers) {
    return null;
  }
}
