/** Brings users' files into their homes and out again, over REST and by copyFromLocalToFs. */
package dev.hearth.transfer;
