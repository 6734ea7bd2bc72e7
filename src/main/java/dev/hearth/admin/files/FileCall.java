package dev.hearth.admin.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.io.Closer;
import dev.hearth.admin.AdminException;
import dev.hearth.admin.rest.QueryParameters;
import dev.hearth.common.InvalidFieldException;
import dev.hearth.errors.CallStatus;
import io.quarkus.security.identity.SecurityIdentity;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.context.RequestScoped;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import org.apache.commons.io.input.ProxyInputStream;

/** One call on a file: whose home and which path it names, and what it holds until it ends. */
@RequestScoped
class FileCall {
  /** A transfer holds a thread, and the other calls and the health checks share those 200. */
  private static final int MAX_TRANSFERS = 100;

  private static final int MAX_OF_ONE_USER = 32;
  private static final Multiset<String> TRANSFERS = ConcurrentHashMultiset.create();

  private final HttpServerRequest request;
  private final SecurityIdentity identity;
  private final QueryParameters query;
  private final Closer held = Closer.create();

  FileCall(RoutingContext routing, SecurityIdentity identity, QueryParameters query) {
    this.request = routing.request();
    this.identity = identity;
    this.query = query;
  }

  /** As on the Connect port, a gateway may state any user. So may all on an open server. */
  String user() {
    String caller = identity.getPrincipal().getName();
    String stated = query.optional("user");
    if (stated != null && !stated.equals(caller) && !identity.hasRole("gateway")) {
      throw new AdminException(
          CallStatus.FORBIDDEN, "user", "may name another user only with a gateway's token");
    }
    return stated == null ? caller : stated;
  }

  /** Read from the URL as it was sent. The router drops dot segments, and all after a semicolon. */
  String path() {
    String sent = request.path() + "/";
    if (!sent.startsWith(FilesResource.ROOT + "/")) {
      throw new InvalidFieldException("path", "must begin with " + FilesResource.ROOT);
    }
    String encoded = sent.substring(FilesResource.ROOT.length() + 1).replaceFirst("/?/$", "");
    // In a path, a plus is no space.
    byte[] bytes = URLDecoder.decode(encoded.replace("+", "%2B"), ISO_8859_1).getBytes(ISO_8859_1);
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      throw new InvalidFieldException("path", "must be percent-encoded UTF-8");
    }
  }

  /** Zero for a body that is sent in chunks. */
  long announcedBytes() {
    String length = request.getHeader(HttpHeaders.CONTENT_LENGTH);
    return length == null ? 0 : Long.parseLong(length.trim());
  }

  /** An HTTP/2 request that is reset before its first read counts as ended, and so as empty. */
  InputStream failingIfCancelled(InputStream body) {
    return new ProxyInputStream(body) {
      @Override
      protected void afterRead(int count) throws IOException {
        if (count < 0 && request.response().closed()) {
          throw new EOFException();
        }
      }
    };
  }

  void beginTransfer() {
    String user = user();
    int before = TRANSFERS.add(user, 1);
    held.register(() -> TRANSFERS.remove(user));
    if (before >= MAX_OF_ONE_USER || TRANSFERS.size() > MAX_TRANSFERS) {
      throw new AdminException(
          CallStatus.UNAVAILABLE, null, "Too many files are being transferred. Try again.");
    }
  }

  /** Closes it once the answer has been sent, or has failed. */
  <T extends Closeable> T hold(T resource) {
    return held.register(resource);
  }

  @PreDestroy
  void end() {
    try {
      held.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
