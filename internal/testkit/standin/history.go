package standin

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

func (c *conn) item(id string) *Item {
	return c.find(func(item *Item) bool { return item.ID == id })
}

func (c *conn) find(match func(*Item) bool) *Item {
	if i := slices.IndexFunc(c.items, match); i >= 0 {
		return c.items[i]
	}
	return nil
}

func (c *conn) withCallID(itemType, callID string) *Item {
	return c.find(func(item *Item) bool { return item.Type == itemType && item.CallID == callID })
}

func (c *conn) remove(item *Item) {
	c.items = slices.DeleteFunc(c.items, func(other *Item) bool { return other == item })
}

// openCalls are the whole calls that have no output yet.
func (c *conn) openCalls() []*Item {
	return slices.DeleteFunc(slices.Clone(c.items), func(item *Item) bool {
		return item.Type != "function_call" || item.Incomplete || c.withCallID("function_call_output", item.CallID) != nil
	})
}

// insert adds a finished item and acknowledges it.
func (c *conn) insert(position int, item *Item, wire object) {
	event := object{"item": with(wire, object{"id": item.ID, "object": "realtime.item", "status": "completed"})}
	if position > 0 {
		event["previous_item_id"] = c.items[position-1].ID
	}
	c.items = slices.Insert(c.items, position, item)
	c.send(c.dialect.itemAdded, event)
	if c.is(OpenAI) {
		c.send("conversation.item.done", event)
	}
}

func parseItem(wire object) *Item {
	item := &Item{
		ID: textAt(wire, "id"), Type: textAt(wire, "type"), Role: textAt(wire, "role"), Name: textAt(wire, "name"),
		CallID: textAt(wire, "call_id"), Text: textAt(wire, "arguments") + textAt(wire, "output"),
	}
	for _, part := range listAt(wire, "content") {
		item.Text += textAt(as[object](part), "text")
		item.Images += pick(textAt(as[object](part), "type") == "input_image", 1, 0)
	}
	return item
}

func (c *conn) createItem(event object) *refusal {
	if c.is(SpeechToSpeech) && c.reply != nil {
		c.heldItems = append(c.heldItems, event)
		return nil
	}
	wire := objectAt(event, "item")
	item := parseItem(wire)
	if item.ID == "" || c.is(Omni) {
		item.ID = c.newID(pick(c.is(SpeechToSpeech), idPrefix(item), "item"))
	}
	if problem := c.checkItem(item); problem != nil {
		if c.is(SpeechToSpeech) {
			problem.code = "invalid_conversation_item"
		}
		return problem
	}
	position := len(c.items)
	if previous := textAt(event, "previous_item_id"); previous != "" {
		if position = slices.Index(c.items, c.item(previous)) + 1; position == 0 && previous != "root" {
			return c.noSuchItem(previous)
		}
	}
	c.insert(position, item, wire)
	if item.Role != "assistant" && item.Type != "function_call" {
		c.fresh, c.lostOutput = true, false
	}
	return nil
}

// idPrefix is what speech-to-speech wants an item's id to start with.
func idPrefix(item *Item) string {
	return cmp.Or(map[string]string{"function_call": "fc", "function_call_output": "fco"}[item.Type], pick(item.Role == "system", "sys", "msg"))
}

func (c *conn) checkItem(item *Item) *refusal {
	output := item.Type == "function_call_output"
	switch {
	case c.item(item.ID) != nil:
		return mistake("item_create_duplicate_item_id", "item.id", "An item with id '%s' already exists.", item.ID)
	case c.is(SpeechToSpeech) && !strings.HasPrefix(item.ID, idPrefix(item)+"_"):
		return mistake("", "item.id", "The id '%s' must start with '%s_'.", item.ID, idPrefix(item))
	case c.has(OnlyUserItems) && !output && item.Role != "user":
		return mistake("", "item", "Invalid item: only user messages and function call outputs are supported.").excusedIf(true)
	case output && c.withCallID("function_call", item.CallID) == nil:
		c.lostOutput = c.has(ForgetsCalls) && c.gone[item.CallID]
		wording := pick(c.is(dashScope), "Unknown function call id: %s", "Tool call ID '%s' not found in conversation.")
		return mistake("invalid_tool_call_id", "item.call_id", wording, item.CallID).excusedIf(c.gone[item.CallID] || c.has(OnlyUserItems))
	case output && c.withCallID(item.Type, item.CallID) != nil:
		c.violate("conversation.item.create: a second output for call %s", item.CallID)
	}
	return nil
}

func (c *conn) noSuchItem(id string) *refusal {
	return mistake("invalid_value", "item_id", "Item with item_id not found: %s", id).excusedIf(c.gone[id])
}

func (c *conn) deleteOrRetrieve(name, id string) *refusal {
	switch item := c.item(id); {
	case item == nil:
		return c.noSuchItem(id)
	case name == "conversation.item.delete":
		c.remove(item)
		c.send("conversation.item.deleted", object{"item_id": id})
	default:
		c.send("conversation.item.retrieved", object{"item": c.wire(item, "completed")})
	}
	return nil
}

// wire is an item as the service writes it.
func (c *conn) wire(item *Item, status string) object {
	wire := object{"id": item.ID, "object": "realtime.item", "type": item.Type, "status": status}
	switch item.Type {
	case "function_call":
		return with(wire, object{"call_id": item.CallID, "name": item.Name, "arguments": item.Text})
	case "function_call_output":
		return with(wire, object{"call_id": item.CallID, "output": item.Text})
	}
	direction := pick(item.Role != "assistant", "input_", pick(c.is(dashScope), "", "output_"))
	part := pick(item.Audio > 0, object{"type": direction + "audio", "transcript": item.Text}, object{"type": direction + "text", "text": item.Text})
	return with(wire, object{"role": item.Role, "content": pick(status == "in_progress", []object{}, []object{part})})
}

func (c *conn) truncate(event object) *refusal {
	const unsupported = "Invalid value: 'conversation.item.truncate'. It is not a supported event type."
	id, end := textAt(event, "item_id"), time.Duration(intAt(event, "audio_end_ms"))*time.Millisecond
	item := c.item(id)
	switch {
	case c.is(Audio) && !c.has(SilentTruncate):
		return mistake("invalid_value", "type", unsupported)
	case c.has(TruncateRefused):
		return mistake("unknown_or_invalid_event", "", unsupported).excusedIf(true)
	case !c.is(OpenAI) && !c.has(TruncateTrims):
		return nil
	case item == nil:
		return c.noSuchItem(id)
	case item.Role != "assistant" || item.Audio == 0 || end < 0:
		return mistake("unsupported_content_type", "item_id", "Only model output audio messages can be truncated.")
	case end > item.Audio:
		return mistake("invalid_value", "audio_end_ms", "Audio content of %dms is already shorter than %dms", item.Audio.Milliseconds(), end.Milliseconds())
	}
	if early := c.reply != nil && slices.Contains(c.reply.output, item); !early || !c.has(EarlyTruncate) {
		said := words(item.Text)
		item.Text = strings.Join(said[:time.Duration(len(said))*end/item.Audio], "")
	}
	item.Audio = end
	c.send("conversation.item.truncated", object{"item_id": id, "content_index": 0, "audio_end_ms": end.Milliseconds()})
	return nil
}

// visibleHistory leaves out the oldest turns, past the model's limits.
func (c *conn) visibleHistory() []Item {
	var history []Item
	var heard time.Duration
	turns, limit := 0, cmp.Or(intAt(c.session, "max_history_turns"), c.model.turns)
	for i, item := range slices.Backward(c.items) {
		if heard += pick(item.Role == "user", item.Audio, 0); c.model.audio > 0 && heard > c.model.audio {
			break
		}
		history = append(history, *item)
		if item.Role == "user" && (i == 0 || c.items[i-1].Role != "user") {
			if turns++; turns == limit {
				break
			}
		}
	}
	slices.Reverse(history)
	return history
}
