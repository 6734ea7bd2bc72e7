package dev.hearth.auth.gate;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ticker;
import dev.hearth.auth.Caller;
import dev.hearth.auth.Role;
import dev.hearth.auth.gate.ConnectStep.Kind;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ExpiredTokenGraceTest {
  private static final Caller ADA = new Caller("ada", Set.of(Role.USER));

  private long nanos;
  private final ExpiredTokenGrace operations =
      new ExpiredTokenGrace(
          new Ticker() {
            @Override
            public long read() {
              return nanos;
            }
          });

  @BeforeEach
  void begin() {
    operations.note("token", new ConnectStep(Kind.BEGIN, "session", "query"), ADA);
  }

  private boolean allows(String token, Kind kind, String session, String operation) {
    return operations
        .allowAfterExpiry(token, new ConnectStep(kind, session, operation))
        .isPresent();
  }

  @Test
  void anExpiredTokenContinuesOnlyWhatItBegan() {
    assertThat(allows("token", Kind.CONTINUE, "session", "query")).isTrue();
    assertThat(allows("token", Kind.PRESENT, "session", "")).isTrue();

    assertThat(allows("token", Kind.BEGIN, "session", "query")).isFalse();
    assertThat(allows("token", Kind.OTHER, "session", "query")).isFalse();
    assertThat(allows("token", Kind.CONTINUE, "session", "another")).isFalse();
    assertThat(allows("token", Kind.PRESENT, "another", "")).isFalse();
    assertThat(allows("another", Kind.CONTINUE, "session", "query")).isFalse();
  }

  @Test
  void aQueryThatEndedInTimeLeavesItsTokenNothing() {
    operations.note("token", new ConnectStep(Kind.RELEASE, "session", "query"), ADA);

    assertThat(allows("token", Kind.CONTINUE, "session", "query")).isFalse();
    assertThat(allows("token", Kind.PRESENT, "session", "")).isFalse();
  }

  @Test
  void aQueryThatEndedLateLeavesAMinuteToPresentIt() {
    assertThat(allows("token", Kind.RELEASE, "session", "query")).isTrue();

    assertThat(allows("token", Kind.RELEASE, "session", "query")).isFalse();
    assertThat(allows("token", Kind.PRESENT, "session", "")).isTrue();
    nanos += ExpiredTokenGrace.TIME_TO_PRESENT.toNanos();
    assertThat(allows("token", Kind.PRESENT, "session", "")).isFalse();
  }

  @Test
  void anExpiredTokenStopsOnlyASessionThatItUsedAndOnlyForADay() {
    operations.note("token", new ConnectStep(Kind.OTHER, "idle", ""), ADA);

    assertThat(allows("token", Kind.STOP, "idle", "")).isTrue();
    assertThat(allows("token", Kind.PRESENT, "idle", "")).isFalse();
    assertThat(allows("token", Kind.STOP, "another", "")).isFalse();
    assertThat(allows("another", Kind.STOP, "idle", "")).isFalse();
    nanos += ExpiredTokenGrace.TIME_TO_STOP.toNanos() / 2;
    assertThat(allows("token", Kind.STOP, "idle", "")).isTrue();
    nanos += ExpiredTokenGrace.TIME_TO_STOP.toNanos() / 2;
    assertThat(allows("token", Kind.STOP, "idle", "")).isFalse();
  }

  @Test
  void aQueryOutlivesTheRenewedTokenThatContinuedItToo() {
    operations.note("renewed", new ConnectStep(Kind.CONTINUE, "session", "query"), ADA);
    operations.note("bystander", new ConnectStep(Kind.OTHER, "session", ""), ADA);

    assertThat(allows("renewed", Kind.CONTINUE, "session", "query")).isTrue();
    assertThat(allows("bystander", Kind.CONTINUE, "session", "query")).isFalse();
  }

  @Test
  void aRenewedTokensReleaseLeavesTheFirstTokenNothingToRead() {
    operations.note("renewed", new ConnectStep(Kind.RELEASE, "session", "query"), ADA);

    assertThat(allows("token", Kind.PRESENT, "session", "")).isFalse();
  }

  @Test
  void anotherUserWhoStatesTheSameIdsReleasesNothing() {
    Caller eve = new Caller("eve", Set.of(Role.USER));
    operations.note("hers", new ConnectStep(Kind.RELEASE, "session", "query"), eve);

    assertThat(allows("token", Kind.CONTINUE, "session", "query")).isTrue();
  }
}
