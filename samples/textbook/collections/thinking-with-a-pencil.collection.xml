<?xml version="1.0" encoding="UTF-8"?>
<col:collection xmlns="http://cnx.rice.edu/collxml" xmlns:col="http://cnx.rice.edu/collxml" xmlns:md="http://cnx.rice.edu/mdml" xml:lang="en" authors="The Interleave project (model-written)">
  <metadata mdml-version="0.5">
    <md:title>Thinking with a Pencil</md:title>
    <md:language>en</md:language>
    <md:license url="http://creativecommons.org/licenses/by/4.0/">Creative Commons Attribution License</md:license>
    <md:slug>thinking-with-a-pencil</md:slug>
    <md:abstract>A sample textbook for Interleave. A language model wrote its text and drew its figures. It uses the OpenStax repository format, but OpenStax did not write or publish it.</md:abstract>
  </metadata>
  <col:content>
    <col:subcollection>
      <md:title>Mechanics</md:title>
      <col:content>
        <col:module document="m10001"/>
        <col:module document="m10002"/>
      </col:content>
    </col:subcollection>
    <col:subcollection>
      <md:title>Algebra and Geometry</md:title>
      <col:content>
        <col:module document="m20001"/>
        <col:module document="m20002"/>
      </col:content>
    </col:subcollection>
  </col:content>
</col:collection>
