package dev.hearth.files;

import dev.hearth.access.ConfinedUser;
import dev.hearth.common.ErrorCondition;
import dev.hearth.quotas.Quota;
import dev.hearth.quotas.Quotas;
import dev.hearth.spark.hooks.SparkErrors;
import dev.hearth.spark.hooks.inventory.FileHooks;
import dev.hearth.transfer.ClientCopies;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.io.IOUtils;
import org.apache.spark.connect.proto.AddArtifactsRequest;
import org.apache.spark.connect.proto.AddArtifactsResponse;
import org.apache.spark.sql.connect.service.SessionHolder;
import org.apache.spark.sql.connect.service.SparkConnectAddArtifactsHandler;
import org.apache.spark.sql.connect.service.SparkConnectService;
import org.apache.spark.sql.connect.utils.ErrorUtils;
import org.jspecify.annotations.Nullable;
import org.sparkproject.connect.grpc.stub.ServerCallStreamObserver;
import scala.Option;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/**
 * One AddArtifacts call. Spark's own handler has no bound, stores a file that was cut short or
 * cannot be unpacked, and leaves its staging folder behind if an interceptor ends the call.
 *
 * <p>gRPC calls one method at a time.
 */
final class Upload extends SparkConnectAddArtifactsHandler {
  private static final Quota QUOTA = Quota.MAX_UPLOAD_BYTES_PER_SESSION;

  private record Target(SessionHolder holder, UploadAccount.Claim claim) {}

  private final Uploads uploads;
  private final Quotas quotas;
  private final ClientCopies copies;
  private @Nullable Target target;
  private String chunkedName = "";
  private long chunkedBytes;
  private boolean ended;

  private Upload(
      ServerCallStreamObserver<AddArtifactsResponse> client,
      Uploads uploads,
      Quotas quotas,
      ClientCopies copies) {
    super(client);
    this.uploads = uploads;
    this.quotas = quotas;
    this.copies = copies;
  }

  static Upload begin(
      ServerCallStreamObserver<AddArtifactsResponse> client,
      Uploads uploads,
      Quotas quotas,
      ClientCopies copies) {
    Upload upload = new Upload(client, uploads, quotas, copies);
    client.setOnCloseHandler(upload::cleanUpStagedArtifacts);
    client.setOnCancelHandler(upload::cleanUpStagedArtifacts);
    return upload;
  }

  @Override
  public void onNext(AddArtifactsRequest request) {
    if (ended) {
      return;
    }
    try {
      if (target == null) {
        SessionHolder holder = sessionOf(request);
        UploadAccount account = uploads.accountOf(holder);
        account.countReplaced(uploads.replacedBytes(holder));
        target = new Target(holder, account.newClaim());
      }
      makeRoomFor(request);
    } catch (Exception e) {
      cleanUpStagedArtifacts();
      ErrorUtils.handleError(
              "addArtifacts",
              responseObserver(),
              request.getUserContext().getUserId(),
              request.getSessionId(),
              Option.empty(),
              false,
              Option.empty())
          .apply(e);
      return;
    }
    super.onNext(request);
  }

  @Override
  public void onCompleted() {
    if (!ended) {
      super.onCompleted();
    }
  }

  /** Checks every file before it stores any. */
  @Override
  public Seq<AddArtifactsResponse.ArtifactSummary> flushStagedArtifacts() {
    SessionHolder holder = target().holder();
    try {
      staged().forEach(this::check);
      if (!uploads.isLive(holder)) {
        throw SparkErrors.rethrow(closed(holder));
      }
      List<AddArtifactsResponse.ArtifactSummary> summaries = storeCopies(holder);
      summaries.addAll(CollectionConverters.asJava(super.flushStagedArtifacts()));
      return CollectionConverters.asScala(summaries).toSeq();
    } finally {
      if (!uploads.isLive(holder)) {
        // The session has ended meanwhile. This frees the local relations that came too late.
        holder.artifactManager().close();
      }
    }
  }

  /** Takes the files of copyFromLocalToFs off Spark's list. */
  private List<AddArtifactsResponse.ArtifactSummary> storeCopies(SessionHolder holder) {
    List<AddArtifactsResponse.ArtifactSummary> summaries = new ArrayList<>();
    for (StagedArtifact artifact : List.copyOf(staged())) {
      if (ClientCopies.isCopy(artifact.name())) {
        if (artifact.isCrcSuccess()) {
          copies.store(holder, artifact.name(), artifact.stagedPath());
        }
        summaries.add(artifact.summary());
        stagedArtifacts().subtractOne(artifact);
      }
    }
    return summaries;
  }

  @Override
  public void addStagedArtifactToArtifactManager(StagedArtifact artifact) {
    try {
      uploads.store(
          target().holder(), ArtifactName.parse(artifact.name()), artifact.stagedPath(), null);
    } catch (IOException e) {
      throw SparkErrors.rethrow(e);
    }
    target().claim().store(artifact.name());
  }

  @Override
  public void cleanUpStagedArtifacts() {
    if (ended) {
      return;
    }
    ended = true;
    // A deleted file takes up room for as long as it is open.
    staged().forEach(artifact -> IOUtils.closeQuietly(FileHooks.STAGED_FILE.of(artifact)));
    try {
      super.cleanUpStagedArtifacts();
    } finally {
      if (target != null) {
        target.claim().release();
      }
    }
  }

  private static SessionHolder sessionOf(AddArtifactsRequest request) {
    return SparkConnectService.getOrCreateIsolatedSession(
        request.getUserContext().getUserId(),
        request.getSessionId(),
        request.hasClientObservedServerSideSessionId()
            ? Option.apply(request.getClientObservedServerSideSessionId())
            : Option.empty());
  }

  /** A large file is refused on the size that it announces, and held to the size that it has. */
  private void makeRoomFor(AddArtifactsRequest request) {
    if (request.hasBeginChunk()) {
      AddArtifactsRequest.BeginChunkedArtifact first = request.getBeginChunk();
      chunkedName = first.getName();
      chunkedBytes = first.getInitialChunk().getData().size();
      grow(chunkedName, Math.max(chunkedBytes, first.getTotalBytes()));
    } else if (request.hasChunk()) {
      chunkedBytes += request.getChunk().getData().size();
      grow(chunkedName, chunkedBytes);
    } else {
      for (AddArtifactsRequest.SingleChunkArtifact file : request.getBatch().getArtifactsList()) {
        grow(file.getName(), file.getData().getData().size());
      }
    }
  }

  private void check(StagedArtifact artifact) {
    try {
      artifact.close();
    } catch (RuntimeException e) {
      // Chunks are missing, which is the client's doing and no bug to log.
      throw new IllegalArgumentException(e.getMessage(), e);
    }
    if (!artifact.isCrcSuccess()) {
      // Spark stores no such file, and tells the client.
      return;
    }
    if (ClientCopies.isCopy(artifact.name())) {
      return;
    }
    if (artifact.fragment().isDefined()) {
      Archives.requireFolderOfItsOwn(artifact.fragment().get());
    }
    try {
      long packed = Files.size(artifact.stagedPath());
      long room = target().claim().room(artifact.name(), limit()) - packed;
      boolean confined = ConfinedUser.of(target().holder().session()).isPresent();
      long unpacked =
          Archives.unpackedBytes(artifact.path(), artifact.stagedPath(), room, confined);
      grow(artifact.name(), packed + unpacked);
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "%s cannot be unpacked (%s). Check that it is whole, and in the format that its name says."
              .formatted(artifact.name(), e.getMessage()),
          e);
    }
  }

  private void grow(String name, long size) {
    if (ClientCopies.isCopy(name)) {
      copies.checkSize(size);
    } else if (!target().claim().grow(name, size, limit())) {
      throw SparkErrors.rethrow(quotas.exceeded(QUOTA, target().holder().userId()));
    }
  }

  private long limit() {
    return quotas.valueFor(QUOTA, target().holder().userId()).orElse(Long.MAX_VALUE);
  }

  private Target target() {
    return Objects.requireNonNull(target, "The upload holds no file");
  }

  private List<StagedArtifact> staged() {
    return CollectionConverters.asJava(stagedArtifacts());
  }

  private static Exception closed(SessionHolder holder) {
    return SparkErrors.of(
        ErrorCondition.SESSION_CLOSED,
        "The session was closed during the upload.",
        Map.of("handle", holder.sessionId()));
  }
}
