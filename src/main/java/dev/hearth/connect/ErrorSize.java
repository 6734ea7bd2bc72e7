package dev.hearth.connect;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hearth.spark.hooks.SparkErrors;
import java.util.List;
import org.sparkproject.connect.google_protos.rpc.ErrorInfo;
import org.sparkproject.connect.google_protos.rpc.Status;
import org.sparkproject.connect.protobuf.Any;
import org.sparkproject.connect.protobuf.InvalidProtocolBufferException;

/**
 * Keeps an error within the 8 KiB of metadata that gRPC's clients accept. Spark limits its parts in
 * characters, and one character can take sixteen bytes there. Clients fetch the whole error with a
 * second call.
 */
final class ErrorSize {
  /** Leaves room for the headers' names, and for those that a proxy adds. */
  private static final int MAX_BYTES = 7 << 10;

  /** Clients expect a condition to come with its parameters, so those two go together. */
  private static final List<List<String>> DISPENSABLE =
      List.of(List.of("stackTrace"), List.of("errorClass", "messageParameters"));

  private ErrorSize() {}

  static Status limit(Status whole) {
    if (bytesOf(whole) <= MAX_BYTES) {
      return whole;
    }
    Status status = whole;
    for (List<String> keys : DISPENSABLE) {
      if (bytesOf(status.toBuilder().clearMessage().build()) > MAX_BYTES / 2) {
        status = without(keys, status);
      }
    }
    String text = whole.getMessage();
    int characters = text.codePointCount(0, text.length());
    while (characters > 0 && bytesOf(status) > MAX_BYTES) {
      characters = characters * 3 / 4;
      String start = text.substring(0, text.offsetByCodePoints(0, characters));
      status = status.toBuilder().setMessage(start + "...").build();
    }
    return status;
  }

  /** The message travels twice: percent-encoded by itself, and in Base64 with the details. */
  private static int bytesOf(Status status) {
    int bytes = status.getSerializedSize() * 4 / 3;
    for (byte one : status.getMessage().getBytes(UTF_8)) {
      bytes += one < ' ' || one >= '~' || one == '%' ? 3 : 1;
    }
    return bytes;
  }

  /** Spark gives an error one detail, which is an ErrorInfo. */
  private static Status without(List<String> keys, Status status) {
    try {
      ErrorInfo.Builder info = status.getDetails(0).unpack(ErrorInfo.class).toBuilder();
      keys.forEach(info::removeMetadata);
      return status.toBuilder().setDetails(0, Any.pack(info.build())).build();
    } catch (InvalidProtocolBufferException e) {
      throw SparkErrors.rethrow(e);
    }
  }
}
