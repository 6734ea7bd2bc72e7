package dev.hearth.common;

import static org.apache.commons.lang3.exception.ExceptionUtils.getRootCause;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.InputCoercionException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;

/**
 * Strict JSON binding: no type is coerced, and an unknown, repeated or null field is an error.
 * Jackson's own messages quote the input and name Java classes, so this class rewords them.
 */
public final class JsonBinding {
  private static final String ONE_OBJECT = "The JSON must be one object";
  private static final JsonMapper MAPPER =
      JsonMapper.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
          .disable(MapperFeature.ALLOW_COERCION_OF_SCALARS)
          .withCoercionConfigDefaults(coercion -> coercion.setAcceptBlankAsEmpty(false))
          .defaultSetterInfo(JsonSetter.Value.forValueNulls(Nulls.FAIL))
          .build();

  private JsonBinding() {}

  /** Reads one JSON object, or throws {@link InvalidFieldException}. */
  public static <T> T read(byte[] json, Class<T> type) {
    T value;
    try {
      value = MAPPER.readValue(json, type);
    } catch (IOException e) {
      throw explain(e, getRootCause(e));
    }
    if (value == null) {
      throw new InvalidFieldException(null, ONE_OBJECT);
    }
    return value;
  }

  public static ObjectNode tree(Object value) {
    return MAPPER.valueToTree(value);
  }

  private static InvalidFieldException explain(IOException failure, Throwable cause) {
    if (cause instanceof InvalidFieldException explained) {
      return explained;
    }
    if (cause instanceof JsonParseException syntax) {
      return syntax.getOriginalMessage().startsWith("Duplicate field")
          ? about(syntax.getProcessor().getParsingContext().getCurrentName(), "is given twice")
          : new InvalidFieldException(
              null,
              "The JSON is malformed at line %s, column %s"
                  .formatted(syntax.getLocation().getLineNr(), syntax.getLocation().getColumnNr()));
    }
    if (failure instanceof JsonMappingException binding && !binding.getPath().isEmpty()) {
      return about(
          binding.getPath().get(binding.getPath().size() - 1).getFieldName(), complaint(cause));
    }
    return new InvalidFieldException(
        null,
        cause instanceof MismatchedInputException
            ? ONE_OBJECT
            : "The text is not JSON, or is nested too deeply, or holds too long a number");
  }

  private static String complaint(Throwable cause) {
    if (cause instanceof UnrecognizedPropertyException unknown) {
      return "is not one of the fields "
          + unknown.getKnownPropertyIds().stream().map(Object::toString).sorted().toList();
    }
    if (cause instanceof InputCoercionException overflow) {
      return "must be an integer from 0 to "
          + (overflow.getTargetType() == int.class ? Integer.MAX_VALUE : Long.MAX_VALUE);
    }
    Class<?> wanted = cause instanceof MismatchedInputException bad ? bad.getTargetType() : null;
    return wanted == Integer.class || wanted == Long.class
        ? "must be an integer"
        : "is missing, or of the wrong type";
  }

  private static InvalidFieldException about(String field, String complaint) {
    return new InvalidFieldException(SafeText.name(String.valueOf(field)), complaint);
  }
}
