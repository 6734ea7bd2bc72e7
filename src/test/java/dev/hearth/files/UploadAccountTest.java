package dev.hearth.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class UploadAccountTest {
  private static final long LIMIT = 100;

  private final UploadAccount account = new UploadAccount();

  @Test
  void aStoredNameCanBeSentAgainEvenOverALoweredLimit() {
    UploadAccount.Claim first = account.newClaim();
    assertThat(first.grow("model", 80, LIMIT)).isTrue();
    first.store("model");

    UploadAccount.Claim again = account.newClaim();
    assertThat(again.grow("model", 80, 10)).isTrue();
    assertThat(again.grow("other", 1, 10)).isFalse();
  }

  @Test
  void replacedUploadsTakeRoomWhileQueriesHaveThem() {
    UploadAccount.Claim first = account.newClaim();
    first.grow("files/model", 80, LIMIT);
    first.store("files/model");

    account.countReplaced(80);
    assertThat(account.newClaim().room("files/model", LIMIT)).isEqualTo(20);
    account.countReplaced(0);
    assertThat(account.newClaim().room("files/model", LIMIT)).isEqualTo(LIMIT);
  }

  @Test
  void anArchiveFreesTheRoomOfTheOneWhoseFolderItTakes() {
    UploadAccount.Claim claim = account.newClaim();
    for (String name : List.of("archives/one.zip#box", "archives/one.zip#crate")) {
      claim.grow(name, 40, LIMIT);
      claim.store(name);
    }

    account.dropOthersAt(ArtifactName.parse("archives/two.zip#./box"));
    assertThat(account.newClaim().room("new", LIMIT)).isEqualTo(60);
  }

  @Test
  void aCopyHoldsWhatIsStoredAndNothingOnItsWay() {
    UploadAccount.Claim claim = account.newClaim();
    claim.grow("stored", 30, LIMIT);
    claim.grow("on its way", 50, LIMIT);
    claim.store("stored");

    assertThat(account.copy().newClaim().room("new", LIMIT)).isEqualTo(70);
  }

  @Test
  void interleavedUploadsLoseNoRoomAndGainNone() {
    Random random = new Random(7);
    for (int round = 0; round < 500; round++) {
      UploadAccount shared = new UploadAccount();
      Map<String, Long> stored = new HashMap<>();
      List<Runnable> endings = new ArrayList<>();
      for (int upload = 0; upload < 12; upload++) {
        UploadAccount.Claim claim = shared.newClaim();
        String name = "file " + random.nextInt(4);
        long size = 1L + random.nextInt(60);
        boolean kept = claim.grow(name, size / 2, LIMIT) && claim.grow(name, size, LIMIT);
        boolean arrives = kept && random.nextBoolean();
        endings.add(
            () -> {
              if (arrives) {
                claim.store(name);
                stored.put(name, size);
              }
              claim.release();
            });
        if (random.nextBoolean()) {
          endings.remove(random.nextInt(endings.size())).run();
        }
      }
      endings.forEach(Runnable::run);

      long total = stored.values().stream().mapToLong(Long::longValue).sum();
      assertThat(shared.newClaim().room("new", 1000)).isEqualTo(1000 - total);
    }
  }
}
