// Package deliver takes jobs to the agent.
//
// A job is one message that a route is owed. The Outbox decides which job goes next, and when a
// failed one is tried again. The Runner takes a job through one attempt: it writes the message,
// runs the turn with its tools, and records the outcome. It reaches the model through an Agent,
// which is the Letta server, a dry run that prints, or a fake in a test.
//
// Nothing here knows where changes come from. Jobs arrive through the store.
package deliver
